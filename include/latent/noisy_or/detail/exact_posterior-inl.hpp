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

/// The groups of findings that share no candidate. A group's candidates hold their places in the whole as their
/// `cause`.
inline std::vector<PositiveFindings> independent_groups(const PositiveFindings& whole) {
  const Index count = std::ssize(whole.leaks);
  DisjointSets linked(count);
  for (const Candidate& candidate : whole.candidates) {
    for (const Edge& edge : candidate.edges) linked.link(edge.finding, candidate.edges.front().finding);
  }
  std::vector<PositiveFindings> groups(count);
  std::vector<Index> places(count);
  for (Index i = 0; i < count; ++i) {
    places[i] = std::ssize(groups[linked.root(i)].leaks);
    groups[linked.root(i)].leaks.push_back(whole.leaks[i]);
  }
  for (Index s = 0; s < std::ssize(whole.candidates); ++s) {
    Candidate& candidate =
        groups[linked.root(whole.candidates[s].edges.front().finding)].candidates.emplace_back(whole.candidates[s]);
    candidate.cause = s;
    for (Edge& edge : candidate.edges) edge.finding = places[edge.finding];
  }
  std::erase_if(groups, [](const PositiveFindings& group) { return group.leaks.empty(); });
  return groups;
}

/// Finds each candidate's marginal from a table that has taken in all the others, by halving them. The fewer findings a
/// half has, the smaller its table.
class Elimination {
 public:
  Elimination(const Workers& workers, const PositiveFindings& whole, Report& report)
      : marginals(std::ssize(whole.candidates)), workers_(workers), report_(report) {
    std::vector<PositiveFindings> groups = independent_groups(whole);
    for (const PositiveFindings& group : groups) {
      require(std::ssize(group.leaks) <= most_linked_positives, group.leaks.size(),
              " positive findings are linked by common causes, but exact_posterior takes at most ",
              most_linked_positives, "; use gibbs_posterior");
    }
    for (Index s = 0; s < marginals.size(); ++s) marginals[s] = logistic(whole.candidates[s].log_odds);
    for (auto& [leaks, candidates] : groups) {
      const auto key = [](const Candidate& s) { return std::pair(findings_of({&s, 1}), s.cause); };
      std::sort(candidates.begin(), candidates.end(),
                [&](const Candidate& a, const Candidate& b) { return key(a) > key(b); });
      log_probability += std::log(solve(CoverTable(leaks), candidates)) - std::log(CoverTable::total);
    }
  }

  Vector<double> marginals;
  double log_probability = 0;

 private:
  /// Returns the scaled probability that all findings are present.
  double solve(CoverTable table, std::span<const Candidate> candidates) {
    if (candidates.empty()) return table.all_present();
    if (!workers_.proceed({"elimination", done_, marginals.size()})) {
      report_.stop(Status::cancelled,
                   "cancelled: some marginals ignore the positive findings, and log_evidence is no more than a bound");
      return CoverTable::total;
    }
    if (candidates.size() == 1) return settle(table, candidates.front());
    const auto first = candidates.first(candidates.size() / 2);
    const auto second = candidates.subspan(first.size());
    CoverTable other = table;
    other.take_in(first, findings_of(second));
    const double probability = solve(std::move(other), second);
    table.take_in(second, findings_of(first));
    solve(std::move(table), first);
    return probability;
  }

  double settle(CoverTable& table, const Candidate& candidate) {
    const double off = logistic(-candidate.log_odds) * table.all_present();
    table.turn_on(candidate);
    const double on = logistic(candidate.log_odds) * table.all_present();
    require(
        on + off > 1e-290,
        "the evidence has a probability below 1e-590, which is out of exact_posterior's range; use gibbs_posterior");
    marginals[candidate.cause] = on / (on + off);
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
  const detail::Elimination solved(workers, known.positives, report);
  return {detail::spread(known.positives, solved.marginals, known.marginals).template cast<S>(),
          known.log_probability + solved.log_probability, report};
}
LATENT_INSTANTIATE(exact_posterior);

}  // namespace latent
