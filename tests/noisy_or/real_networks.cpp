#include <latent/io/npy.hpp>
#include <set>

#include "noisy_or/support.hpp"

namespace latent {
namespace {

struct SolvedCase {
  NoisyOr<double> net;
  Evidence evidence;
  Vector<double> marginals;
  double log_evidence;
};

std::vector<SolvedCase> solved_cases() {
  std::vector<SolvedCase> cases;
  for (const auto& entry : std::filesystem::directory_iterator(data_file("noisy_or"))) {
    const std::filesystem::path& folder = entry.path();
    const NoisyOr<double> net = load_noisy_or<double>(folder);
    const auto read = [&](const char* name) { return read_npy<double>(folder / name); };
    const Matrix<double> seen = read("evidence.npy");
    for (Index r = 0; r < seen.rows(); ++r) {
      Evidence evidence;
      for (Index i = 0; i < seen.cols(); ++i) {
        if (seen(r, i) != 0) (seen(r, i) > 0 ? evidence.positive : evidence.negative).push_back(i);
      }
      cases.push_back({net, evidence, read("marginals.npy").row(r), read("log_evidence.npy")(r)});
    }
  }
  REQUIRE(cases.size() == 54);
  return cases;
}

TEST_CASE("The exact posterior matches the published ones, and lies within the bounds", "[.data]") {
  for (const auto& [net, evidence, marginals, log_evidence] : solved_cases()) {
    const ExactPosterior<double> exact = exact_posterior(net, evidence);
    CHECK(max_difference(exact.marginals, marginals) < 1e-9);
    CHECK(std::abs(exact.log_evidence - log_evidence) < 1e-9);
    const VariationalPosterior<double> bounds = variational_posterior(net, evidence);
    CHECK((log_evidence - 5 < bounds.lower_bound && bounds.lower_bound < log_evidence + 1e-9));
    CHECK((log_evidence - 1e-9 < bounds.upper_bound && bounds.upper_bound < log_evidence + 2));
  }
}

TEST_CASE("The sampler is accurate on real networks, and says so", "[.data]") {
  double runs = 0;
  double close = 0;
  double close_in_ratio = 0;
  double converged = 0;
  for (const SolvedCase& solved : solved_cases()) {
    for (int seed = 0; seed < 4; ++seed, ++runs) {
      const GibbsPosterior<double> posterior = gibbs_posterior(solved.net, solved.evidence, {.run = {.seed = seed}});
      const Eigen::ArrayXd errors = (posterior.marginals - solved.marginals).cwiseAbs();
      CHECK(errors.maxCoeff() < 0.025);
      close += errors.maxCoeff() < 0.01 ? 1 : 0;
      close_in_ratio += (solved.marginals.array() <= 1e-3 || errors < 0.25 * solved.marginals.array()).all() ? 1 : 0;
      converged += posterior.report.status == Status::converged ? 1 : 0;
    }
  }
  CHECK(close >= 0.95 * runs);
  CHECK(close_in_ratio >= 0.9 * runs);
  CHECK(converged >= 0.95 * runs);
}

TEST_CASE("Two seeds agree on sixty positives at QMR-DT's size", "[.data]") {
  const NoisyOr<double> net = load_noisy_or<double>(data_file("noisy_or/qmr_synthetic"));
  // Five findings of each of twelve causes.
  Evidence evidence;
  Random random(1);
  for (const Index j : random.subset(12, net.causes())) {
    for (const Index e : random.subset(5, net.edges(j).size)) evidence.positive.push_back(net.edges(j).columns[e]);
  }
  REQUIRE(std::set(evidence.positive.begin(), evidence.positive.end()).size() == 60);
  const GibbsPosterior<double> a = gibbs_posterior(net, evidence, {.run = {.seed = 1}});
  const GibbsPosterior<double> b = gibbs_posterior(net, evidence, {.run = {.seed = 2}});
  CHECK((a.report.status == Status::converged && b.report.status == Status::converged));
  for (Index j = 0; j < net.causes(); ++j) {
    CHECK(std::abs(a.marginals[j] - b.marginals[j]) <=
          4 * std::hypot(a.standard_errors[j], b.standard_errors[j]) + 1e-5);
  }
}

}  // namespace
}  // namespace latent
