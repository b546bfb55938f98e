#include <latent/linalg/detail/gemm.hpp>

#include "dictionary/support.hpp"

namespace latent {
namespace {

TEST_CASE("Every planted atom is recovered exactly", "[.large]") {
  for (const auto& [m, s] : {std::pair<Index, Index>{128, 4}, {128, 8}, {256, 4}, {256, 8}, {256, 10}}) {
    int exact = 0;
    for (int seed = 0; seed < 10; ++seed) {
      const auto [x, truth] = planted_dictionary({.atoms = m, .sparsity = s, .seed = seed});
      const auto [atoms, report] = fit_dictionary(x, m, s);
      exact += int{atom_errors(truth, atoms).maxCoeff() < 1e-10 && report.status == Status::converged};
    }
    INFO(m << " atoms, sparsity " << s);
    CHECK(exact >= 9);
  }
}

TEST_CASE("Every atom is found under noise, and in float", "[.large]") {
  for (int seed = 0; seed < 3; ++seed) {
    const auto [x, truth] = planted_dictionary({.atoms = 256, .sparsity = 6, .noise = 0.1, .seed = seed});
    const auto [atoms, report] = fit_dictionary(Matrix<float>(x.cast<float>()), 256, 6);
    CHECK(atom_errors(truth, atoms).maxCoeff() < 0.03);  // a cosine of 0.99 is 0.14
    CHECK(report.status == Status::converged);
  }
}

TEST_CASE("Atoms are recovered with K-SVD, with too high a sparsity, and from signals of very uneven sizes",
          "[.large]") {
  auto [x, truth] = planted_dictionary({.seed = 20});
  CHECK(atom_errors(truth, fit_dictionary(x, 128, 4, {.update = AtomUpdate::ksvd}).atoms).maxCoeff() < 1e-10);
  CHECK(atom_errors(truth, fit_dictionary(x, 128, 7).atoms).maxCoeff() < 1e-10);
  Random random(1);
  for (Index i = 0; i < x.rows(); ++i) x.row(i) *= std::exp(2 * random.normal());
  CHECK(atom_errors(truth, fit_dictionary(x, 128, 4).atoms).maxCoeff() < 1e-10);
}

TEST_CASE("The report tells of a wrong number of atoms, and of signals with no structure", "[.large]") {
  const Matrix<double> x = planted_dictionary({.noise = 0.05, .seed = 21}).data;
  const auto complains = [](const Dictionary<double>& model, const std::string& words) {
    INFO(model.report.message);
    CHECK(model.report.status == Status::assumption_violated);
    CHECK(model.report.message.find(words) != std::string::npos);
  };
  complains(fit_dictionary(x, 124, 4), "raise atom_count");
  complains(fit_dictionary(x, 136, 4), "atom_count is");
  complains(fit_dictionary(Random(2).normal_matrix(20000, 64), 128, 4), "no sparse structure");
  complains(fit_dictionary(Random(2).normal_matrix(2000, 32), 128, 3), "no sparse structure");
  const Matrix<double> crowded = planted_dictionary({.rows = 3000, .dimension = 20, .atoms = 50, .sparsity = 7}).data;
  complains(fit_dictionary(crowded, 50, 7), "the sparsity is too high");
}

TEST_CASE("A pass over all signals lowers the error as further signals should", "[.large]") {
  const auto [x, truth] =
      planted_dictionary({.rows = 96000, .dimension = 32, .atoms = 48, .sparsity = 3, .noise = 0.1});
  const double first_batch =
      atom_errors(truth, fit_dictionary(x, 48, 3, {.batch_size = 6000, .passes = 0}).atoms).mean();
  for (const AtomUpdate update : {AtomUpdate::mod, AtomUpdate::ksvd}) {
    const auto [atoms, report] = fit_dictionary(rows_of(x), 48, 3, {.update = update, .batch_size = 6000});
    CHECK(atom_errors(truth, atoms).mean() < 0.35 * first_batch);  // 1 / sqrt(16) at best
    CHECK(report.passes == 2);
  }
}

TEST_CASE("The starts alone come near most atoms", "[.large]") {
  const auto near_share = [](const Matrix<double>& truth, const Matrix<double>& found) {
    return (detail::multiply(truth, found.transpose()).cwiseAbs().rowwise().maxCoeff().array() > 0.9)
        .cast<double>()
        .mean();
  };
  const auto dense = planted_dictionary({.atoms = 256, .sparsity = 8});
  CHECK(near_share(dense.atoms, pairwise_start(dense.data, 256).atoms) > 0.9);
  const auto sparse = planted_dictionary({.atoms = 256, .sparsity = 4});
  CHECK(near_share(sparse.atoms, correlation_graph_start(sparse.data, 256, 4).atoms) > 0.95);
}

TEST_CASE("ER-SpUD is exact on a square dictionary, and knows noise", "[.large]") {
  for (int seed = 0; seed < 10; ++seed) {
    const auto [x, truth] = planted_dictionary({.dimension = 20, .atoms = 20, .sparsity = 4, .seed = seed});
    const auto [atoms, report] = er_spud(x);
    CHECK(atom_errors(truth, atoms).maxCoeff() < 1e-10);
    CHECK(report.status == Status::converged);
  }
  const auto [x, truth] = planted_dictionary({.dimension = 10, .atoms = 10, .sparsity = 2, .noise = 0.01});
  CHECK(er_spud(x).report.status == Status::assumption_violated);
  CHECK(atom_errors(truth, fit_dictionary(x, 10, 2, {.start = DictionaryStart::er_spud}).atoms).maxCoeff() < 0.01);
}

TEST_CASE("The neural rule converges geometrically, down to its bias", "[.large]") {
  const auto [x, truth] = planted_dictionary({.dimension = 256, .atoms = 384, .sparsity = 3});
  Matrix<double> atoms = truth + 0.03 * Random(1).normal_matrix(384, 256);
  std::vector<double> errors{atom_errors(truth, atoms).mean()};
  for (int round = 0; round < 8; ++round) {
    atoms = fit_dictionary(x, 384, 3,
                           {.update = AtomUpdate::neural, .atoms = atoms, .replace_atoms = false, .max_iterations = 1})
                .atoms;
    errors.push_back(atom_errors(truth, atoms).mean());
  }
  const double bias = errors.back();
  CHECK(errors[0] > 0.4);
  CHECK(bias < 0.015);
  CHECK(std::abs(errors[7] - bias) < 0.01 * bias);
  for (const int round : {1, 2, 3}) CHECK(errors[round] - bias < 0.3 * (errors[round - 1] - bias));
}

TEST_CASE("Atoms that are used ten times less than others are found", "[.large]") {
  for (const Index sparsity : {1, 3}) {
    int right = 0;
    for (int seed = 0; seed < 20; ++seed) {
      Random random(seed, 23);
      const Matrix<double> atoms = random.normal_matrix(36, 30).rowwise().normalized();
      Matrix<double> x = 0.01 * random.normal_matrix(3000, 30);
      for (auto signal : x.rowwise()) {
        Vector<double> use = Vector<double>::Ones(36);
        use.head(9) *= 10;
        for (Index e = 0; e < sparsity; ++e) {
          const Index j = random.choose(use);
          use[j] = 0;
          signal += random.sign() * (0.5 + 1.5 * random.uniform()) * atoms.row(j);
        }
      }
      right += int{atom_errors(atoms, fit_dictionary(x, 36, sparsity).atoms).maxCoeff() < 0.05};
    }
    CHECK(right >= 19);
  }
}

}  // namespace
}  // namespace latent
