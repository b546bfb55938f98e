#pragma once

#include <algorithm>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/noisy_or/detail/batch_means.hpp>
#include <latent/noisy_or/detail/chain.hpp>
#include <latent/noisy_or/detail/explanation.hpp>
#include <latent/noisy_or/detail/favourites.hpp>
#include <latent/noisy_or/detail/joint_samples.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <latent/noisy_or/gibbs_posterior.hpp>
#include <latent/noisy_or/model.hpp>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// Runs chains in batches until their summary is accurate enough.
class GibbsRun {
 public:
  GibbsRun(const Workers& workers, PositiveFindings& positives, const GibbsOptions& options)
      : kept(options.chains, ThinnedStates(divide_up(options.samples, options.chains))),
        workers_(workers),
        options_(options),
        wiring_(positives),
        ladder_(options.sampler == Sampler::automatic || options.sampler == Sampler::tempering ? ladder_of(wiring_)
                                                                                               : Ladder{wiring_.leaks}),
        batches_(options.chains, wiring_.size(), first_batch) {
    chains_.reserve(options.chains);
    for (Index c = 0; c < options.chains; ++c) {
      chains_.emplace_back(wiring_, ladder_, options.sampler != Sampler::single_site, options.run.seed, c,
                           options.chains);
    }
    report.tempered = options.sampler == Sampler::tempering;
    warm_up();
    do {
      run_batch();
      run_batch();
      assess();
    } while (!is_done());
  }

  [[nodiscard]] const Wiring& wiring() const { return wiring_; }

  ChainSummary summary;
  std::vector<ThinnedStates> kept;
  Favourites favourites;
  GibbsReport report;

 private:
  static constexpr Index warm_up_sweeps = 16;
  static constexpr Index first_batch = 8;
  static constexpr Index fewest_sweeps = 384;
  static constexpr Index sweeps_per_tempering = 8;
  static constexpr double most_r_hat = 1.01;

  [[nodiscard]] bool jumps() const { return options_.sampler == Sampler::automatic; }

  /// The list changes only between batches, and ever less, so the estimates stay consistent.
  void adopt_sightings() {
    Sightings all;
    for (Chain& chain : chains_) all.merge(std::exchange(chain.sightings, {}));
    if (!all.empty()) favourites.adopt(std::move(all));
  }

  void warm_up() {
    workers_.for_each(options_.chains, [&](Index c) {
      Vector<double> ignored = Vector<double>::Zero(wiring_.size());
      for (Index sweep = 0; sweep < warm_up_sweeps; ++sweep) {
        chains_[c].temper();
        chains_[c].sweep(favourites, ignored);
        if (jumps()) chains_[c].look_around(favourites);
      }
    });
    adopt_sightings();
  }

  void run_batch() {
    workers_.for_each(options_.chains, [&](Index c) {
      Chain chain = chains_[c];  // so that threads do not write to neighbouring memory
      Vector<double> tally = Vector<double>::Zero(wiring_.size());

      for (Index sweep = 0; sweep < batches_.length(); ++sweep) {
        if (report.tempered || sweep % sweeps_per_tempering == 0) chain.temper();
        chain.sweep(favourites, tally);
        // Only early in a long batch, which bounds the memory for sightings.
        if (jumps() && sweep % 4 == 0 && sweep < 4096) chain.look_around(favourites);
        kept[c].offer(chain.state().active());
      }
      chains_[c] = std::move(chain);
      batches_.record(c, tally);
    });
    report.iterations += batches_.length();
    batches_.advance();
    adopt_sightings();
  }

  void assess() {
    summary = batches_.summary();
    const auto draws = static_cast<double>(report.iterations * options_.chains);
    report.residual = shortfall_ = 0;
    report.r_hat = 1;
    report.effective_samples = draws;
    for (Index j = 0; j < wiring_.size(); ++j) {
      const double p = summary.means[j];
      const double error = summary.standard_errors[j];
      const double allowed = options_.accuracy * std::min(1.0, 25 * std::max(p, 1e-3)) / 3;
      shortfall_ = std::max(shortfall_, error / allowed);
      report.residual = std::max(report.residual, error);
      report.r_hat = std::max(report.r_hat, summary.r_hats[j]);
      if (error > 0 && p * (1 - p) > 1e-3)
        report.effective_samples = std::min(report.effective_samples, p * (1 - p) / (error * error));
    }
    const bool is_slow = report.iterations >= 256 && report.effective_samples < draws * 0.01;
    if (options_.sampler == Sampler::automatic && is_slow) report.tempered = true;
  }

  bool is_done() {
    const bool has_mixed = report.r_hat <= most_r_hat;
    // A chain that has not yet met an explanation gives no sign of it, so even an easy case gets some time.
    const bool has_looked = report.iterations >= fewest_sweeps;
    if (has_mixed && has_looked && shortfall_ <= 1 && kept.front().has_enough()) return true;
    const double needed = static_cast<double>(report.iterations) * std::max(1.0, shortfall_ * shortfall_);
    if (report.iterations + 2 * batches_.length() > options_.max_sweeps) {
      report.stop(
          Status::iteration_limit,
          has_mixed ? concat("more sweeps are needed; the largest standard error is ", report.residual)
                    : concat("the chains have not mixed (R-hat is ", report.r_hat, "), so do not trust the marginals; ",
                             report.tempered ? "raise max_sweeps" : "use tempering"));
    } else {
      workers_.proceed({"sampling", report.iterations,
                        static_cast<Index>(std::min(needed, static_cast<double>(options_.max_sweeps)))},
                       report);
    }
    return report.status != Status::converged;
  }

  const Workers& workers_;
  const GibbsOptions& options_;
  Wiring wiring_;
  Ladder ladder_;
  std::vector<Chain> chains_;
  BatchMeans batches_;
  /// The largest ratio of a standard error to what is allowed.
  double shortfall_ = 0;
};

inline void check_gibbs_options(const GibbsOptions& options) {
  require(options.accuracy > 0, "accuracy is ", options.accuracy, ", but must be positive");
  check_between("chains", options.chains, 2, 1024, "the limit");
  check_at_least("max_sweeps", options.max_sweeps, Index{16});
  check_between("samples", options.samples, 0, 1 << 24, "the limit");
}

}  // namespace detail

template <Real S>
GibbsPosterior<S> gibbs_posterior(const NoisyOr<S>& net, const Evidence& evidence, const GibbsOptions& options) {
  const Workers workers(options.run);
  detail::check_gibbs_options(options);
  detail::Reduction known = detail::reduce(net, evidence);
  const detail::GibbsRun run(workers, known.positives, options);
  return {detail::spread(known.positives, run.summary.means, known.marginals).template cast<S>(),
          detail::spread(known.positives, run.summary.standard_errors, Vector<double>::Zero(net.causes()))
              .template cast<S>(),
          detail::joint_samples<S>(known, run.kept, options.samples, Random(options.run.seed, -1)), run.report};
}
LATENT_INSTANTIATE(gibbs_posterior);

}  // namespace latent
