#include <latent/metrics/match_rows.hpp>

#include "noisy_or/support.hpp"

namespace latent {
namespace {

/// Over the true edges.
double weight_error(const NoisyOr<double>& truth, const Matrix<double>& found) {
  const Matrix<double> weights = truth.weights;
  return (weights.array() > 0).select(found - weights, 0).cwiseAbs().sum() /
         static_cast<double>(truth.weights.nonZeros());
}

struct EdgeScore {
  double found = 0;
  double spurious = 0;
  double error = 0;
};

EdgeScore score_edges(const NoisyOr<double>& truth, const NoisyOr<double>& learned) {
  REQUIRE(learned.causes() >= truth.causes());
  const Matrix<double> weights = truth.weights;
  const Matrix<double> all = learned.weights;
  Matrix<double> matched = weights;
  const Matching matching = match_rows(weights, all, Distance::angle);
  for (Index j = 0; j < truth.causes(); ++j) matched.row(j) = all.row(matching.rows[j]);
  const auto hits = static_cast<double>((weights.cwiseProduct(matched).array() > 0).count());
  return {hits / static_cast<double>(truth.weights.nonZeros()),
          1 - hits / static_cast<double>(learned.weights.nonZeros()), weight_error(truth, matched)};
}

TEST_CASE("Sampled cases have the network's probabilities") {
  const NoisyOr<double> net = planted_net({.causes = 3, .findings = 4, .degree = 3, .prior = 0.6, .leak = 0.2});
  const Matrix<double> findings = sample(net, 10000).findings;
  const double share =
      findings.col(0).cwiseProduct(findings.col(1)).dot((1 - findings.col(3).array()).matrix()) / 10000;
  const double exact = std::exp(exact_posterior(net, {.positive = {0, 1}, .negative = {3}}).log_evidence);
  CHECK(std::abs(share - exact) < 4 * std::sqrt(exact / 10000));
}

TEST_CASE("A small network is learned from findings, the same on any threads") {
  const NoisyOr<double> net = planted_net({.causes = 2, .findings = 12, .degree = 7, .prior = 0.5, .weight = 1});
  const SparseMatrix<double> findings = sample(net, 3000).findings;
  const auto fit = [&](int threads) {
    return Matrix<double>(
        fit_noisy_or(findings, net.weights, {.max_iterations = 4, .run = {.threads = threads}}).network.weights);
  };
  CHECK(weight_error(net, fit(1)) < 0.03);
  CHECK(max_difference(fit(1), fit(3)) == 0);
  CHECK(score_edges(net, discover_noisy_or(findings, {.max_iterations = 2}).network).found == 1);
}

TEST_CASE("Logs with one cause give the weights that counting does") {
  // Off: present in 1 of 4. On: present in 3 of 4 that were observed. So 1 - 3/4 = (1 - 1/4) (1 - w).
  const Vector<double> causes{{0, 0, 0, 0, 1, 1, 1, 1, 1, 1}};
  const Vector<double> findings{{1, 0, 0, 0, 1, 1, 1, 0, not_a_number, not_a_number}};
  const auto [net, report] =
      fit_from_logs(causes, findings, {.structure = Matrix<double>::Ones(1, 1).sparseView(), .tolerance = 1e-10});
  CHECK(report.status == Status::converged);
  CHECK(max_difference(Vector<double>{{net.priors[0], net.leaks[0], net.weights.coeff(0, 0)}},
                       Vector<double>{{0.6, 0.25, 2.0 / 3}}) < 1e-8);
  const NoisyOrFit<double> from_floats = fit_from_logs(causes.cast<float>(), findings);
  CHECK(from_floats.network.leaks == fit_from_logs(causes, findings).network.leaks);
  CHECK(fit_from_logs(Vector<double>::Zero(10), findings, {.structure = Matrix<double>::Ones(1, 1).sparseView()})
            .report.status == Status::assumption_violated);
}

TEST_CASE("The learners refuse bad input, and find no cause where there is none") {
  Matrix<double> findings = Matrix<double>::Zero(50, 4);
  findings.col(1).setOnes();
  const auto [net, report] = discover_noisy_or(findings);
  CHECK(net.causes() == 0);
  CHECK(max_difference(net.leaks, Vector<double>{{0, 1, 0, 0}}) < 1e-6);
  CHECK(fit_noisy_or(findings, Matrix<double>::Ones(2, 4)).report.status == Status::assumption_violated);
  CHECK_REJECTS("structure has 3 columns", fit_noisy_or(findings, Matrix<double>::Ones(2, 3)));
  CHECK_REJECTS("causes has 5 rows", fit_from_logs(Matrix<double>::Ones(5, 2), findings));
  findings(7, 2) = -1;
  CHECK_REJECTS("findings(7, 2) is -1, but must be 0 or 1", discover_noisy_or(findings));
}

TEST_CASE("A planted 20 x 100 network is learned from a million cases", "[.large]") {
  const NoisyOr<double> net = planted_net({.seed = 11});
  const SparseMatrix<double> findings = sample(net, 1000000).findings;
  CHECK(weight_error(net, fit_noisy_or(findings, net.weights, {.polish = false}).network.weights) < 0.005);
  const auto [fitted, report] = fit_noisy_or(findings, net.weights);
  CHECK(report.status == Status::converged);
  CHECK(weight_error(net, fitted.weights) < 0.003);
  CHECK(max_difference(fitted.priors, net.priors) < 0.003);
  CHECK(max_difference(fitted.leaks, net.leaks) < 0.003);
  const auto discovered = discover_noisy_or(findings);
  CHECK(discovered.report.status == Status::converged);
  const EdgeScore score = score_edges(net, discovered.network);
  CHECK((score.found > 0.99 && score.spurious < 0.01 && score.error < 0.003));
}

TEST_CASE("Denser and sparser structures are found too, and a wrong one is noticed", "[.large]") {
  for (const Index degree : {6, 25}) {
    const NoisyOr<double> net = planted_net({.degree = degree, .seed = 12});
    const SparseMatrix<double> findings = sample(net, 100000).findings;
    const EdgeScore score = score_edges(net, discover_noisy_or(findings).network);
    CHECK((score.found > 0.95 && score.spurious < 0.05 && score.error < 0.02));
    CHECK(fit_noisy_or(findings, Matrix<double>(Matrix<double>(net.weights).topRows(19))).report.status ==
          Status::assumption_violated);
  }
}

TEST_CASE("Logs with gaps give the edges and their weights", "[.large]") {
  const NoisyOr<double> net = planted_net({.seed = 13});
  const SampledCases<double> cases = sample(net, 50000);
  Matrix<double> findings = cases.findings;
  Random random(1);
  for (Index e = 0; e < findings.size(); ++e) findings(e) = random.uniform() < 0.5 ? not_a_number : findings(e);
  const auto [learned, report] = fit_from_logs(cases.causes, findings);
  CHECK(report.status == Status::converged);
  const EdgeScore score = score_edges(net, learned);
  CHECK((score.found == 1 && score.spurious < 0.01 && score.error < 0.01));
}

TEST_CASE("Causes that always come together keep an edge, and are flagged") {
  Matrix<double> causes = Matrix<double>::Zero(400, 3);
  causes.topRows(60).setOnes();
  Vector<double> findings = Vector<double>::Zero(400);
  findings.segment(23, 37 + 17).setOnes();
  const auto [net, report] = fit_from_logs(causes, findings);
  CHECK(std::abs(net.weights.sum() - (1 - 23.0 / 60 / 0.95)) < 1e-3);
  CHECK(report.status == Status::assumption_violated);
}

TEST_CASE("The polish does not stop early where weak edges make it slow", "[.large]") {
  for (int seed = 0; seed < 4; ++seed) {
    const NoisyOr<double> net =
        planted_net({.causes = 7, .findings = 20, .degree = 6, .prior = 0.4, .leak = 0.2, .weight = 0.5, .seed = seed});
    const Matrix<double> findings = sample(net, 10000).findings;
    const auto log_likelihood = [&](const NoisyOr<double>& candidate) {
      double sum = 0;
      for (const auto& row : findings.rowwise()) {
        Evidence evidence;
        for (Index i = 0; i < row.size(); ++i) (row[i] > 0 ? evidence.positive : evidence.negative).push_back(i);
        sum += exact_posterior(candidate, evidence).log_evidence;
      }
      return sum;
    };
    CHECK(log_likelihood(fit_noisy_or(findings, net.weights).network) > log_likelihood(net));
  }
}

}  // namespace
}  // namespace latent
