#include "noisy_or/support.hpp"

namespace latent {
namespace {

TEST_CASE("The exact posterior, the log-probability and the bounds agree with brute force") {
  for (int seed = 0; seed < 30; ++seed) {
    INFO(seed);
    const auto [net, evidence] = awkward_case(seed);
    const BruteForce truth(net, evidence);
    const ExactPosterior<double> exact = exact_posterior(net, evidence);
    CHECK(max_difference(exact.marginals, truth.marginals) < 1e-13);
    CHECK(std::abs(exact.log_evidence - truth.log_evidence) < 1e-12);
    for (Index set = seed % 5; set < truth.joint.size(); set += 5) {
      CHECK(std::abs(std::exp(log_probability(net, set_bits(set), evidence) - truth.log_evidence) - truth.joint[set]) <
            1e-13);
    }
    const VariationalPosterior<double> bounds = variational_posterior(net, evidence, {.exact_findings = seed % 3});
    CHECK(bounds.lower_bound < truth.log_evidence + 1e-10);
    CHECK(bounds.upper_bound > truth.log_evidence - 1e-10);
    CHECK(bounds.upper_bound < truth.log_evidence + 2);
    CHECK(std::abs(variational_posterior(net, evidence).lower_bound - truth.log_evidence) < 1e-10);
  }
}

TEST_CASE("The sampler and the search agree with brute force on awkward networks", "[.large]") {
  for (int seed = 0; seed < 60; ++seed) {
    INFO(seed);
    const auto [net, evidence] = awkward_case(seed);
    const BruteForce truth(net, evidence);
    const GibbsPosterior<double> posterior = gibbs_posterior(net, evidence, {.accuracy = 0.005});
    CHECK(posterior.report.status == Status::converged);
    CHECK(max_difference(posterior.marginals, truth.marginals) < 0.01);
    const double best = most_probable_explanation(net, evidence).log_probability;
    CHECK(std::abs(best - truth.log_evidence - std::log(truth.joint.maxCoeff())) < 1e-10);
  }
}

TEST_CASE("With no evidence the posterior is the prior") {
  const NoisyOr<float> net(Vector<double>{{0, 1e-12, 0.3, 1}}, Vector<double>::Zero(2), Matrix<double>::Ones(4, 2));
  for (const Vector<float>& marginals : {exact_posterior(net, {}).marginals, gibbs_posterior(net, {}).marginals,
                                         variational_posterior(net, {}).marginals}) {
    for (Index j = 0; j < 4; ++j) CHECK(std::abs(marginals[j] - net.priors[j]) <= 1e-6F * net.priors[j]);
  }
  CHECK(std::abs(exact_posterior(net, {}).log_evidence) < 1e-15);
  CHECK(most_probable_explanation(net, {}).causes == std::vector<Index>{3});
}

TEST_CASE("Without leaks, the rarest causes are certain if nothing else can be") {
  const NoisyOr<double> net(Vector<double>{{1e-12, 3e-12}}, Vector<double>::Zero(5), Matrix<double>::Ones(2, 5));
  const Vector<double> shares{{0.25, 0.75}};
  CHECK(max_difference(exact_posterior(net, first_positives(5)).marginals, shares) < 1e-11);
  CHECK(max_difference(gibbs_posterior(net, first_positives(5), {.max_sweeps = 32}).marginals, shares) < 1e-9);
}

TEST_CASE("Independent groups of positives are solved apart, and one too large is refused") {
  const NoisyOr<double> apart(Vector<double>::Constant(40, 1e-12), Vector<double>::Constant(40, 1e-12),
                              Matrix<double>::Identity(40, 40));
  const ExactPosterior<double> exact = exact_posterior(apart, first_positives(40));
  CHECK(max_difference(exact.marginals, Vector<double>::Constant(40, 0.5)) < 1e-11);
  CHECK(std::abs(exact.log_evidence - 40 * std::log(2e-12)) < 1e-9);
  CHECK_REJECTS("use gibbs_posterior", exact_posterior(rivals(5, 5), first_positives(25)));
}

TEST_CASE("A seed gives the same posterior on any threads, and sampling can be cancelled") {
  const auto sample = [](const Run& run) {
    return gibbs_posterior(rivals(), first_positives(8), {.chains = 3, .max_sweeps = 64, .samples = 10, .run = run});
  };
  CHECK(max_difference(sample({.threads = 1}).marginals, sample({.threads = 3}).marginals) == 0);
  CHECK(sample({}).report.status == Status::iteration_limit);
  CHECK(sample({}).samples.rows() == 10);
  const Run cancelled{.progress = [](const Progress&) { return false; }};
  CHECK(sample(cancelled).report.status == Status::cancelled);
  CHECK(exact_posterior(rivals(), first_positives(8), {cancelled}).report.status == Status::cancelled);
}

TEST_CASE("Joint samples follow the posterior", "[.large]") {
  const NoisyOr<double> net = planted_net({.causes = 6, .findings = 8, .degree = 2, .prior = 0.5});
  const Evidence evidence{.positive = {0, 1, 2}, .negative = {7}};
  const Matrix<double> samples = gibbs_posterior(net, evidence, {.samples = 100000}).samples;
  REQUIRE(samples.rows() == 100000);
  Vector<double> shares = Vector<double>::Zero(64);
  for (const auto& row : samples.rowwise())
    shares[std::lround(row.dot(RowVector<double>{{1, 2, 4, 8, 16, 32}}))] += 1e-5;
  CHECK(max_difference(shares, BruteForce(net, evidence).joint) < 0.007);
}

TEST_CASE("A finding's information is its entropy, less what the causes leave of it") {
  // Two samples: one cause, or the other. Finding 0 tells them apart, 1 follows both, and 2 shows one half the time.
  const NoisyOr<double> net(Vector<double>{{0.1, 0.1}}, Vector<double>::Zero(4),
                            Matrix<double>{{1, 0.5, 0.5, 1}, {0, 0.5, 0, 0}});
  const auto ranked =
      rank_findings(net, {.positive = {3}}, SparseMatrix<double>(Matrix<double>::Identity(2, 2).sparseView()));
  REQUIRE(ranked.size() == 3);
  CHECK((ranked[0].finding == 0 && std::abs(ranked[0].information - 1) < 1e-12));
  CHECK((ranked[1].finding == 2 && std::abs(ranked[1].information - 0.311278) < 1e-6 && ranked[1].probability == 0.25));
  CHECK(ranked[2].information < 1e-12);
}

TEST_CASE("Bad networks and evidence are refused") {
  NoisyOr<double> net(Vector<double>{{0, 1, 0.5}}, Vector<double>{{0, 0, 0, 0, 1}},
                      Matrix<double>{{1, 0, 0, 0, 0}, {0, 1, 0, 0, 0}, {0, 0, 1, 1, 0}});
  CHECK_REJECTS("finding 2 is both present and absent", gibbs_posterior(net, {.positive = {2}, .negative = {2}}));
  CHECK_REJECTS("names finding 5", gibbs_posterior(net, {.positive = {5}}));
  CHECK_REJECTS("names finding -1", exact_posterior(net, {.negative = {-1}}));
  CHECK_REJECTS("finding 0 cannot be present", gibbs_posterior(net, {.positive = {0}}));
  CHECK_REJECTS("finding 2 cannot be present", exact_posterior(net, {.positive = {2}, .negative = {3}}));
  CHECK_REJECTS("finding 2 cannot be present", exact_posterior(net, {.positive = {2}, .off = {2}}));
  CHECK_REJECTS("finding 1 cannot be absent", exact_posterior(net, {.negative = {1}}));
  CHECK_REJECTS("finding 4 cannot be absent", exact_posterior(net, {.negative = {4}}));
  CHECK_REJECTS("cause 0 cannot be on", exact_posterior(net, {.on = {0}}));
  CHECK_REJECTS("cause 1 cannot be off", exact_posterior(net, {.off = {1}}));
  CHECK_REJECTS("chains is 1", gibbs_posterior(net, {}, {.chains = 1}));
  CHECK_REJECTS("must be causes x findings", NoisyOr<double>(net.leaks, net.priors, net.weights));
  CHECK_REJECTS("weights(0, 0) is 2", NoisyOr<double>(net.priors, net.leaks, SparseMatrix<double>(2 * net.weights)));
  CHECK_REJECTS("weights(0, 0) is nan",
                NoisyOr<double>(net.priors, net.leaks, Matrix<double>::Constant(3, 5, not_a_number)));
  net.priors[2] = not_a_number;
  CHECK_REJECTS("priors[2] is nan", exact_posterior(net, {}));
}

TEST_CASE("A saved network loads the same") {
  const ScratchFolder folder;
  const NoisyOr<double> net = awkward_case(2).first;
  save_noisy_or(folder / "net", net);
  const NoisyOr<double> loaded = load_noisy_or<double>(folder / "net");
  CHECK(max_difference(loaded.priors, net.priors) == 0);
  CHECK(max_difference(loaded.leaks, net.leaks) == 0);
  CHECK(max_difference(Matrix<double>(loaded.weights), Matrix<double>(net.weights)) == 0);
}

TEST_CASE("A cause that is never drawn still gets its marginal") {
  const NoisyOr<double> net(Vector<double>{{1e-6}}, Vector<double>{{0.01}}, Matrix<double>{{0.9}});
  const double marginal = gibbs_posterior(net, first_positives(1), {.chains = 2, .max_sweeps = 32}).marginals[0];
  CHECK(std::abs(marginal / exact_posterior(net, first_positives(1)).marginals[0] - 1) < 1e-9);
}

TEST_CASE("The smallest weights add up", "[.large]") {
  const NoisyOr<double> net(Vector<double>{{0.1, 0.1}}, Vector<double>::Zero(1), Matrix<double>::Constant(2, 1, 1e-15));
  CHECK(std::abs(gibbs_posterior(net, first_positives(1)).marginals[0] - 0.55) < 0.01);
}

}  // namespace
}  // namespace latent
