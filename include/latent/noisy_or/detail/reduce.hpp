#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/noisy_or/model.hpp>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

/// Everything but the positive findings folds into the priors and leaks, exactly. What is left is all that is hard.
namespace latent::detail {

/// The chance of either of two independent events, without cancellation.
inline double either(double a, double b) { return a + (1 - a) * b; }

struct Edge {
  Index finding = 0;
  double weight = 0;
};

/// A cause that is still in doubt and could explain a positive finding.
struct Candidate {
  Index cause = 0;
  double log_odds = 0;
  std::vector<Edge> edges = {};
};

/// Findings that are all present, with their leaks, and their possible causes.
struct PositiveFindings {
  std::vector<double> leaks = {};
  std::vector<Candidate> candidates = {};
};

struct Reduction {
  PositiveFindings positives = {};
  /// Of every cause, given all but the positive findings. For one that is no candidate, it is the posterior.
  Vector<double> marginals = {};
  /// Of all the evidence but the positive findings.
  double log_probability = 0;
};

enum class Known : std::int8_t { no = -1, unknown, yes };

inline std::vector<Known> known_states(const std::vector<Index>& yes, const std::vector<Index>& no, Index count,
                                       bool of_causes) {
  const std::string_view kind = of_causes ? "cause" : "finding";
  std::vector<Known> states(count, Known::unknown);
  for (const Known state : {Known::yes, Known::no}) {
    for (const Index i : state == Known::yes ? yes : no) {
      require(0 <= i && i < count, "the evidence names ", kind, ' ', i, ", but the network's ", kind, "s are 0 to ",
              count - 1);
      if (state == Known::no && states[i] == Known::yes) {
        throw ImpossibleEvidence(of_causes, i, of_causes ? "is both on and off" : "is both present and absent");
      }
      states[i] = state;
    }
  }
  return states;
}

/// Takes in the findings, then the causes one by one.
class Reducer {
 public:
  template <Real S>
  Reducer(const NoisyOr<S>& net, const Evidence& evidence)
      : findings_(known_states(evidence.positive, evidence.negative, net.findings(), false)), places_(net.findings()) {
    for (Index i = 0; i < net.findings(); ++i) {
      if (findings_[i] == Known::yes) {
        places_[i] = std::ssize(result_.positives.leaks);
        result_.positives.leaks.push_back(net.leaks[i]);
      } else if (findings_[i] == Known::no) {
        if (net.leaks[i] == 1) throw ImpossibleEvidence(false, i, "cannot be absent: its leak is 1");
        result_.log_probability += std::log1p(-double{net.leaks[i]});
      }
    }
    const std::vector<Known> causes = known_states(evidence.on, evidence.off, net.causes(), true);
    result_.marginals.resize(net.causes());
    for (Index j = 0; j < net.causes(); ++j) add_cause(j, net.priors[j], causes[j], net.edges(j));
  }

  Reduction finish() {
    std::vector<double> reach = result_.positives.leaks;
    for (const Candidate& candidate : result_.positives.candidates) {
      for (const Edge& edge : candidate.edges) reach[edge.finding] += edge.weight;
    }
    for (Index i = 0; i < std::ssize(findings_); ++i) {
      if (findings_[i] == Known::yes && reach[places_[i]] == 0) {
        throw ImpossibleEvidence(false, i, "cannot be present: it has no leak, and none of its causes can be on");
      }
    }
    return std::move(result_);
  }

 private:
  template <Real S>
  void add_cause(Index j, double prior, Known state, Entries<S, int> edges) {
    constexpr double never = -std::numeric_limits<double>::infinity();
    if (state == Known::yes && prior == 0) throw ImpossibleEvidence(true, j, "cannot be on: its prior is 0");
    if (state == Known::no && prior == 1) throw ImpossibleEvidence(true, j, "cannot be off: its prior is 1");
    double log_on = state == Known::no ? never : std::log(prior);
    const double log_off = state == Known::yes ? never : std::log1p(-prior);
    Candidate candidate{j};
    for (Index e = 0; e < edges.size; ++e) {
      const Index i = edges.columns[e];
      const double weight = edges.values[e];
      if (findings_[i] == Known::unknown || weight == 0) continue;
      if (findings_[i] == Known::yes) {
        candidate.edges.push_back({places_[i], weight});
      } else if (weight == 1 && log_off == never) {
        throw ImpossibleEvidence(false, i, "cannot be absent: a cause that is on always brings it");
      } else {
        log_on += std::log1p(-weight);
      }
    }
    candidate.log_odds = log_on - log_off;
    result_.log_probability += log_off == never ? log_on : log_off + softplus(candidate.log_odds);
    result_.marginals[j] = logistic(candidate.log_odds);
    if (log_off == never) {
      std::vector<double>& leaks = result_.positives.leaks;
      for (const Edge& edge : candidate.edges) leaks[edge.finding] = either(leaks[edge.finding], edge.weight);
    } else if (log_on != never && !candidate.edges.empty()) {
      candidate.log_odds = std::max(candidate.log_odds, -500.0);  // so that the odds themselves do not underflow
      result_.positives.candidates.push_back(std::move(candidate));
    }
  }

  std::vector<Known> findings_;
  /// Each positive finding's number among the positive ones.
  std::vector<Index> places_;
  Reduction result_;
};

/// Checks both. The evidence is possible if this returns, since all candidates may be on at once.
template <Real S>
Reduction reduce(const NoisyOr<S>& net, const Evidence& evidence) {
  net.check();
  return Reducer(net, evidence).finish();
}

/// One number for each candidate, put in its place among those of all the causes.
inline Vector<double> spread(const PositiveFindings& positives, const Vector<double>& of_candidates,
                             Vector<double> of_causes) {
  for (Index s = 0; s < of_candidates.size(); ++s) of_causes[positives.candidates[s].cause] = of_candidates[s];
  return of_causes;
}

}  // namespace latent::detail
