#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/disjoint_sets.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/noisy_or/detail/cover_table.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <latent/noisy_or/exact_posterior.hpp>
#include <latent/noisy_or/model.hpp>
#include <span>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

inline constexpr Index most_linked_positives = 24;

/// The groups of findings that share no suspect. A group's suspects hold their places in the whole as their `cause`.
inline std::vector<Mystery> independent_groups(const Mystery& whole) {
  const Index count = std::ssize(whole.leaks);
  DisjointSets linked(count);
  for (const Suspect& suspect : whole.suspects) {
    for (const Edge& edge : suspect.edges) linked.link(edge.finding, suspect.edges.front().finding);
  }
  std::vector<Mystery> groups(count);
  std::vector<Index> places(count);
  for (Index i = 0; i < count; ++i) {
    places[i] = std::ssize(groups[linked.root(i)].leaks);
    groups[linked.root(i)].leaks.push_back(whole.leaks[i]);
  }
  for (Index s = 0; s < std::ssize(whole.suspects); ++s) {
    Suspect& suspect =
        groups[linked.root(whole.suspects[s].edges.front().finding)].suspects.emplace_back(whole.suspects[s]);
    suspect.cause = s;
    for (Edge& edge : suspect.edges) edge.finding = places[edge.finding];
  }
  std::erase_if(groups, [](const Mystery& group) { return group.leaks.empty(); });
  return groups;
}

/// Finds each suspect's marginal from a table that has taken in all the others, by halving them. The fewer findings a
/// half has, the smaller its table.
class Elimination {
 public:
  Elimination(const Workers& workers, const Mystery& whole, Report& report)
      : marginals(std::ssize(whole.suspects)), workers_(workers), report_(report) {
    std::vector<Mystery> groups = independent_groups(whole);
    for (const Mystery& group : groups) {
      require(std::ssize(group.leaks) <= most_linked_positives, group.leaks.size(),
              " positive findings are linked by common causes, but exact_posterior takes at most ",
              most_linked_positives, "; use gibbs_posterior");
    }
    for (Index s = 0; s < marginals.size(); ++s) marginals[s] = logistic(whole.suspects[s].log_odds);
    for (auto& [leaks, suspects] : groups) {
      const auto key = [](const Suspect& s) { return std::pair(findings_of({&s, 1}), s.cause); };
      std::sort(suspects.begin(), suspects.end(), [&](const Suspect& a, const Suspect& b) { return key(a) > key(b); });
      log_probability += std::log(solve(CoverTable(leaks), suspects)) - std::log(CoverTable::total);
    }
  }

  Vector<double> marginals;
  double log_probability = 0;

 private:
  /// Returns the scaled probability that all findings are present.
  double solve(CoverTable table, std::span<const Suspect> suspects) {
    if (suspects.empty()) return table.all_present();
    if (report_.status == Status::cancelled || !workers_.proceed({"elimination", done_, marginals.size()})) {
      report_.flag(Status::cancelled,
                   "cancelled: some marginals ignore the positive findings, and log_evidence is no more than a bound");
      return CoverTable::total;
    }
    if (suspects.size() == 1) return settle(table, suspects.front());
    const auto first = suspects.first(suspects.size() / 2);
    const auto second = suspects.subspan(first.size());
    CoverTable other = table;
    other.take_in(first, findings_of(second));
    const double probability = solve(std::move(other), second);
    table.take_in(second, findings_of(first));
    solve(std::move(table), first);
    return probability;
  }

  double settle(CoverTable& table, const Suspect& suspect) {
    const double off = logistic(-suspect.log_odds) * table.all_present();
    table.turn_on(suspect);
    const double on = logistic(suspect.log_odds) * table.all_present();
    require(
        on + off > 1e-290,
        "the evidence has a probability below 1e-590, which is out of exact_posterior's range; use gibbs_posterior");
    marginals[suspect.cause] = on / (on + off);
    ++done_;
    return on + off;
  }

  const Workers& workers_;
  Report& report_;
  Index done_ = 0;
};

}  // namespace detail

template <Real S>
ExactPosterior<S> exact_posterior(const NoisyOr<S>& net, const Evidence& evidence, const ExactOptions& options) {
  const Workers workers(options.run);
  const detail::Reduction known = detail::reduce(net, evidence);
  Report report;
  const detail::Elimination solved(workers, known.mystery, report);
  return {detail::spread(known.mystery, solved.marginals, known.marginals).template cast<S>(),
          known.log_probability + solved.log_probability, report};
}
LATENT_INSTANTIATE(exact_posterior);

}  // namespace latent
