#include <latent/linalg/detail/gemm.hpp>

#include "dictionary/support.hpp"

namespace latent {
namespace {

const PlantedDictionary& few_atoms() {
  static const auto planted = planted_dictionary({.rows = 300, .dimension = 12, .atoms = 8, .sparsity = 2});
  return planted;
}

TEST_CASE("Each start leads to the planted atoms") {
  // A chosen start gets no second try, so it needs the incoherent atoms that its guarantee asks for.
  for (const auto& [start, dimension] :
       {std::pair{DictionaryStart::automatic, 12}, {DictionaryStart::correlation_graph, 48}}) {
    const auto [x, truth] = planted_dictionary({.rows = 300, .dimension = dimension, .atoms = 8, .sparsity = 2});
    const auto [atoms, report] = fit_dictionary(x, 8, 2, {.start = start});
    CHECK(atom_errors(truth, atoms).maxCoeff() < 1e-10);
    CHECK(report.status == Status::converged);
    CHECK(std::abs(report.use.sum() - 2) < 1e-12);
    CHECK(std::ssize(report.residuals) == report.iterations + 1);
    const Matrix<double> cosines = detail::multiply(truth, truth.transpose()) - Matrix<double>::Identity(8, 8);
    CHECK(std::abs(report.coherence - cosines.cwiseAbs().maxCoeff()) < 1e-9);
  }
}

TEST_CASE("A warm start keeps its order, and an atom that repeats another is replaced") {
  const auto& [x, truth] = few_atoms();
  Matrix<double> start = 5 * truth + 0.1 * Random(1).normal_matrix(8, 12);
  CHECK(max_difference(fit_dictionary(x, 8, 2, {.update = AtomUpdate::ksvd, .atoms = start}).atoms, truth) < 1e-10);
  start.row(5) = start.row(2);
  const auto mended = fit_dictionary(x, 8, 2, {.atoms = start});
  CHECK(atom_errors(truth, mended.atoms).maxCoeff() < 1e-10);
  CHECK(mended.report.replacements > 0);
}

TEST_CASE("Without the polish, the atoms are the start") {
  const Matrix<double> start = few_atoms().atoms + 0.1 * Random(1).normal_matrix(8, 12);
  const auto [atoms, report] = fit_dictionary(few_atoms().data, 8, 2, {.atoms = start, .polish = false});
  CHECK(max_difference(atoms, start.rowwise().normalized()) < 1e-12);
  CHECK(report.iterations == 0);
}

TEST_CASE("Two atoms that stand for one are folded") {
  const auto& [x, truth] = few_atoms();
  Matrix<double> start = truth;
  start.row(0) += 0.7 * truth.row(1);
  CHECK(atom_errors(truth, fit_dictionary(x, 8, 4, {.atoms = start, .replace_atoms = false}).atoms).maxCoeff() > 0.1);
  CHECK(atom_errors(truth, fit_dictionary(x, 8, 4, {.atoms = start}).atoms).maxCoeff() < 1e-10);
}

TEST_CASE("A dictionary does not depend on the threads or the units") {
  const auto [x, truth] = planted_dictionary({.rows = 600, .dimension = 6, .atoms = 5, .sparsity = 2, .noise = 0.05});
  const auto fit = [](const Matrix<double>& signals, int threads) {
    return fit_dictionary(signals, 5, 2, {.batch_size = 280, .max_iterations = 3, .run = {.threads = threads}}).atoms;
  };
  const Matrix<double> atoms = fit(x, 1);
  CHECK(max_difference(atoms, fit(x, 3)) == 0);
  CHECK(max_difference(atoms, fit(1e-100 * x, 1)) < 1e-4);
}

TEST_CASE("fit_dictionary can be cancelled") {
  for (const std::string_view stage : {"start", "alternation", "passes"}) {
    const Run run{.progress = [&](const Progress& progress) { return progress.stage != stage; }};
    const auto [atoms, report] =
        fit_dictionary(few_atoms().data, 8, 2, {.batch_size = 40, .max_iterations = 2, .run = run});
    CHECK(report.status == Status::cancelled);
    CHECK(std::abs(atoms.squaredNorm() - 8) < 1e-12);
  }
}

TEST_CASE("fit_dictionary refuses bad input") {
  Matrix<double> x = few_atoms().data;
  CHECK_REJECTS("sparsity is 13, but must be between 1 and 12", fit_dictionary(x, 20, 13));
  CHECK_REJECTS("X has 300 signals, but must have at least one for each of the 301 atoms", fit_dictionary(x, 301, 2));
  CHECK_REJECTS("atom_count is 5000", fit_dictionary(x, 5000, 2));
  CHECK_REJECTS("row 0 of options.atoms is zero", fit_dictionary(x, 8, 2, {.atoms = Matrix<double>::Zero(8, 12)}));
  CHECK_REJECTS("must equal the dimension", fit_dictionary(x, 8, 2, {.start = DictionaryStart::er_spud}));
  CHECK_REJECTS("the limit of ER-SpUD", er_spud(Matrix<double>(Matrix<double>::Ones(200, 129))));
  CHECK_REJECTS("all zero", fit_dictionary(Matrix<double>(0 * x), 8, 2));
  x(200, 3) = not_a_number;
  CHECK_REJECTS("X(200, 3) is nan", fit_dictionary(x, 8, 2, {.batch_size = 8}));
}

TEST_CASE("A fit that has too little to go on says so") {
  CHECK(fit_dictionary(Matrix<double>(Matrix<double>::Ones(100, 8)), 8, 2).report.status ==
        Status::assumption_violated);
  CHECK(fit_dictionary(few_atoms().data, 8, 2, {.max_error = 100}).report.status == Status::assumption_violated);
  CHECK(fit_dictionary(Random(1).normal_matrix(12, 8), 12, 2).report.status == Status::assumption_violated);
}

}  // namespace
}  // namespace latent
