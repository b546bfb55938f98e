#include <latent/io/dimacs.hpp>
#include <latent/local_lemma.hpp>
#include <latent/synthetic/planted_formula.hpp>
#include <map>

#include "support/testing.hpp"

namespace latent {
namespace {

template <class Value>
bool satisfies(const Cnf& formula, const Value& value_of) {
  return std::ranges::all_of(formula.clauses, [&](const std::vector<int>& clause) {
    return std::ranges::any_of(clause,
                               [&](int literal) { return (value_of(std::abs(literal) - 1) != 0) == (literal > 0); });
  });
}

/// Pearson's statistic against the enumerated solutions, in standard deviations above its mean.
double unevenness(const Cnf& formula, const Matrix<std::uint8_t>& samples) {
  std::map<Index, double> counts;
  for (Index bits = 0; bits < Index{1} << formula.variables; ++bits) {
    if (satisfies(formula, [&](int v) { return bits >> v & 1; })) counts[bits] = 0;
  }
  for (const auto& row : samples.rowwise()) {
    Index bits = 0;
    for (Index v = 0; v < row.size(); ++v) bits += Index{row[v]} << v;
    ++counts.at(bits);
  }
  const auto cells = static_cast<double>(counts.size());
  const double expected = static_cast<double>(samples.rows()) / cells;
  double statistic = 0;
  for (const auto& [bits, count] : counts) statistic += std::pow(count - expected, 2) / expected;
  return (statistic - (cells - 1)) / std::sqrt(2 * (cells - 1));
}

/// No two neighbours on a path are both true.
const Cnf independent_sets{6, {{-1, -2}, {-2, -3}, {-3, -4}, {-4, -5}, {-5, -6}}};

TEST_CASE("Samples are uniform, which those of search are not") {
  CHECK(unevenness(independent_sets, sample_assignments(independent_sets, 5000).values) < 4);
  Matrix<std::uint8_t> found(5000, 6);
  for (Index i = 0; i < found.rows(); ++i) found.row(i) = find_assignment(independent_sets, {.run = {i, 1}}).values;
  CHECK(unevenness(independent_sets, found) > 10);
}

TEST_CASE("Samples of random formulas pass a chi-square test", "[.large]") {
  for (int seed = 0; seed < 30; ++seed) {
    const Cnf formula = planted_formula(
        {.variables = 12, .length = seed % 3 + 2, .uses = seed % 3 + 2, .extremal = seed % 5 == 0, .seed = seed});
    CHECK(unevenness(formula, sample_assignments(formula, 100000, {.run = {seed}}).values) < 4);
  }
}

TEST_CASE("The conditions are those of the papers") {
  const LocalLemmaCheck path = check_local_lemma(independent_sets);
  CHECK((path.degree == 2 && !path.extremal && !path.search_is_linear()));
  CHECK(std::abs(path.load - std::numbers::e * 3 / 4) < 1e-12);
  CHECK(std::abs(path.sampling_load - 6 * std::numbers::e / 4 * 4) < 1e-12);
  CHECK(check_local_lemma({3, {{1, 2}, {1, -2, 3}, {3, -3}}}).extremal);

  Cnf hub{3001};
  for (int v = 2; v <= 3001; ++v) hub.clauses.push_back({1, v});
  CHECK(check_local_lemma(hub).degree == 2999);
}

TEST_CASE("At a million variables the work is what the lemma promises", "[.large]") {
  const auto check = [](const Cnf& formula, const Assignments& result, double per_clause) {
    CHECK(satisfies(formula, [&](int v) { return result.values(0, v); }));
    CHECK(static_cast<double>(result.report.iterations) <= per_clause * static_cast<double>(formula.clauses.size()));
  };
  const Cnf tight = planted_formula({.variables = 1000000, .length = 7, .uses = 7});
  const Assignments found = find_assignment(tight);
  CHECK((found.report.condition.search_is_linear() && !found.report.condition.sampling_is_linear()));
  check(tight, found, std::numbers::e / 128);

  for (const Cnf& formula : {planted_formula({.variables = 1000000, .length = 4, .extremal = true}),
                             planted_formula({.variables = 1000000, .length = 10, .uses = 2, .block = 5})}) {
    const Assignments drawn = sample_assignments(formula, 1);
    CHECK(drawn.report.condition.sampling_is_linear());
    check(formula, drawn, std::numbers::e / 16);
  }
}

TEST_CASE("A formula without a solution meets the step limit, or a cancel") {
  const Cnf impossible{2, {{1}, {-1, 2}, {-2, -1}}};
  const ResamplingReport report = sample_assignments(impossible, 100, {.max_resamplings = 50}).report;
  CHECK((report.status == Status::iteration_limit && report.residual == 100));
  CHECK(find_assignment(impossible, {.max_resamplings = 50}).report.status == Status::iteration_limit);
  CHECK(find_assignment(impossible, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
  CHECK(sample_assignments(independent_sets, 70, {.run = {.threads = 1}}).values ==
        sample_assignments(independent_sets, 70, {.run = {.threads = 3}}).values);
  CHECK_REJECTS("clause 1 is empty", find_assignment({2, {{1}, {}}}));
  CHECK_REJECTS("clause 0 holds -3", find_assignment({2, {{-3}}}));
}

TEST_CASE("DIMACS is read as solvers write it") {
  const auto read = [](const std::string& text) {
    std::istringstream stream(text);
    return read_dimacs(stream);
  };
  const Cnf formula = read("c a comment\r\np  cnf 3 2\r\n 1 -3\r\n0 2\t3 0\r\n%\r\n0\r\n");
  CHECK((formula.variables == 3 && formula.clauses == std::vector<std::vector<int>>{{1, -3}, {2, 3}}));
  CHECK_REJECTS("line 2: a literal is \"4\"", read("p cnf 3 1\n4 0\n"));
  CHECK_REJECTS("holds 1 clauses, but its header promises 2", read("p cnf 3 2\n1 2"));
  CHECK_REJECTS("holds 1 clauses, but its header promises 2", read("p cnf 3 2\n1 0"));
  CHECK_REJECTS("must start with \"p cnf\"", read("1 2 0"));
  CHECK_REJECTS("may be empty", read("p cnf 1000000000 1\n1 0"));
}

}  // namespace
}  // namespace latent
