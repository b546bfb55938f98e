#include <functional>
#include <latent/noisy_or/detail/explanation.hpp>
#include <latent/noisy_or/detail/favourites.hpp>
#include <latent/noisy_or/detail/moves.hpp>
#include <latent/noisy_or/detail/reduce.hpp>

#include "noisy_or/support.hpp"

namespace latent {
namespace {

/// Starts moves from exact draws of a small posterior, and of the same with larger leaks.
class MoveTrial {
 public:
  using Move = std::function<void(detail::Explanation& cold, detail::Explanation& hot, Vector<double>& tally)>;

  MoveTrial() : positives_(detail::reduce(net_, evidence_).positives), wiring(positives_), hot_leaks(5, 0.4) {}

  /// Checks that both still follow their posteriors after the move, and that it does move. Returns the mean tally.
  Vector<double> check_invariant(const Move& move) {
    constexpr int draws = 400000;
    NoisyOr<double> heated = net_;
    heated.leaks.setConstant(hot_leaks.front());
    const std::array truths{BruteForce(net_, evidence_).joint, BruteForce(heated, evidence_).joint};
    std::array states{detail::Explanation(wiring, wiring.leaks), detail::Explanation(wiring, hot_leaks)};
    Matrix<double> counts = Matrix<double>::Zero(2, 32);
    Vector<double> tally = Vector<double>::Zero(5);
    int moved = 0;
    for (int draw = 0; draw < draws; ++draw) {
      for (const int k : {0, 1}) states[k].assign(set_bits(random.choose(truths[k])));
      const std::uint64_t before = states[0].key();
      move(states[0], states[1], tally);
      moved += int{states[0].key() != before};
      for (const int k : {0, 1}) {
        Index set = 0;
        for (const Index j : states[k].active()) set += Index{1} << j;
        counts(k, set) += 1;
      }
    }
    for (const int k : {0, 1}) {
      const Vector<double> expected = draws * truths[k];
      const double chi_squared =
          ((counts.row(k).transpose() - expected).array().square() / expected.array().max(1e-9)).sum();
      CHECK(chi_squared < 65);  // the 0.9997 quantile at 31 degrees of freedom
    }
    CHECK(moved > draws / 20);
    return tally / draws;
  }

  [[nodiscard]] Vector<double> marginals() const { return BruteForce(net_, evidence_).marginals; }

 private:
  // By ascending degree, so that candidates have their causes' numbers.
  NoisyOr<double> net_{
      Vector<double>{{0.3, 0.2, 0.25, 0.1, 0.05}}, Vector<double>{{0, 0, 0.05, 0.1, 0.2}},
      Matrix<double>{
          {0.7, 0, 0, 0, 0}, {0, 1, 0.4, 0, 0}, {0, 0, 0.6, 0.5, 0}, {1, 0.3, 0, 0, 0.9}, {0.5, 0.6, 0.2, 1, 0.4}}};
  Evidence evidence_ = first_positives(5);
  detail::PositiveFindings positives_;

 public:
  detail::Wiring wiring;
  std::vector<double> hot_leaks;
  Random random{1};
};

TEST_CASE("Each move leaves the posterior invariant, and the tallies are unbiased", "[.large]") {
  MoveTrial trial;
  Vector<double> weights;
  SECTION("single sites") {
    const auto move = [&](auto& state, auto&, auto& tally) {
      detail::sweep_sites(state, trial.random, weights, &tally);
    };
    CHECK(max_difference(trial.check_invariant(move), trial.marginals()) < 0.003);
  }
  SECTION("swaps of all") {
    const auto move = [&](auto& state, auto&, auto& tally) {
      detail::swap_candidates(state, trial.random, 5, weights, &tally);
    };
    CHECK(max_difference(trial.check_invariant(move), trial.marginals()) < 0.003);
  }
  SECTION("one swap") {
    trial.check_invariant([&](auto& state, auto&, auto&) { detail::swap_candidates(state, trial.random, 1, weights); });
  }
  SECTION("exchanges") {
    trial.check_invariant([&](auto& cold, auto& hot, auto&) {
      detail::exchange(cold, trial.wiring.leaks, hot, trial.hot_leaks, trial.random);
    });
  }
  SECTION("jumps") {
    detail::Favourites favourites;
    detail::Sightings sightings;
    detail::Explanation seen(trial.wiring, trial.hot_leaks);
    for (const Index set : {16, 12, 7, 3, 0, 24}) {
      seen.assign(set_bits(set));
      favourites.note(seen, sightings);
    }
    favourites.adopt(sightings);
    trial.check_invariant([&](auto& state, auto&, auto&) { favourites.jump(state, trial.random); });
  }
}

TEST_CASE("Rival explanations are weighed right, and single sites know that they cannot", "[.large]") {
  for (const NoisyOr<double>& net : {rivals(), rivals(3, 4, 1e-4, 1e-6), rivals(4, 5, 1e-3, 0)}) {
    const Evidence evidence = first_positives(net.findings());
    const Vector<double> truth = exact_posterior(net, evidence).marginals;
    double squared_scores = 0;
    for (int seed = 0; seed < 20; ++seed) {
      const GibbsPosterior<double> posterior = gibbs_posterior(net, evidence, {.run = {.seed = seed}});
      CHECK(posterior.report.status == Status::converged);
      CHECK(max_difference(posterior.marginals, truth) < 0.0125);
      squared_scores += std::pow((posterior.marginals[0] - truth[0]) / posterior.standard_errors[0], 2) / 20;
    }
    CHECK((0.3 < squared_scores && squared_scores < 2.5));
  }
  for (int seed = 0; seed < 3; ++seed) {
    const GibbsReport report =
        gibbs_posterior(rivals(), first_positives(8), {.sampler = Sampler::single_site, .run = {.seed = seed}}).report;
    CHECK(report.status == Status::iteration_limit);
    CHECK(report.message.find("have not mixed") != std::string::npos);
  }
  const GibbsPosterior<double> tempered =
      gibbs_posterior(rivals(), first_positives(8), {.accuracy = 0.03, .sampler = Sampler::tempering});
  CHECK(max_difference(tempered.marginals, exact_posterior(rivals(), first_positives(8)).marginals) < 0.03);
}

}  // namespace
}  // namespace latent
