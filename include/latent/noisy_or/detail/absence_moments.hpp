#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <latent/linalg/detail/bit_columns.hpp>
#include <latent/noisy_or/detail/estimate.hpp>
#include <map>
#include <utility>
#include <vector>

namespace latent::detail {

/// One cause, as the moments give it.
struct Cause {
  double prior = 0;
  RowVector<double> weights = {};
};

/// The probability that some findings are all absent is a product over the causes. So a cause that has been learned can
/// be divided out, and what is left are the moments of the network without it.
class AbsenceMoments {
 public:
  static constexpr Index most_findings = 4096;

  AbsenceMoments(const Workers& workers, const BinaryRows& findings)
      : workers_(workers), cases_(static_cast<double>(findings.rows())) {
    const Index count = findings.cols();
    check_between("the number of findings", count, 1, most_findings, "the limit of learning from findings alone");
    present_ = bit_columns(workers, findings);
    observed_.resize(count, count);
    workers.for_each(count, [&](Index a) {
      for (Index b = 0; b <= a; ++b) observed_(a, b) = observed_(b, a) = log_absence(a, b, b);
    });
    restore();
  }

  [[nodiscard]] Index findings() const { return observed_.rows(); }

  /// Puts back every cause.
  void restore() {
    pairs_ = observed_;
    removed_.clear();
  }

  void remove(const Cause& cause) {
    for (Index a = 0; a < findings(); ++a) {
      if (cause.weights[a] == 0) continue;
      for (Index b = 0; b < findings(); ++b) {
        if (b < a && cause.weights[b] > 0) continue;
        pairs_(b, a) = pairs_(a, b) -= a == b ? log_factor(cause, {a}) : log_factor(cause, {a, b});
      }
    }
    removed_.push_back(cause);
  }

  /// What is left of a finding's probability, which is its leak once every cause is gone.
  [[nodiscard]] double presence(Index a) const { return -std::expm1(pairs_(a, a)); }

  /// Pointwise mutual information of two absences. It is 0 with no cause in common, and otherwise positive.
  [[nodiscard]] double pmi(Index a, Index b) const { return pairs_(a, b) - pairs_(a, a) - pairs_(b, b); }
  [[nodiscard]] double observed_pmi(Index a, Index b) const {
    return observed_(a, b) - observed_(a, a) - observed_(b, b);
  }

  /// Its standard error, by the delta method, with a floor for rare findings.
  [[nodiscard]] double pmi_error(Index a, Index b) const {
    const double variance = std::exp(-observed_(a, b)) - std::exp(-observed_(a, a)) - std::exp(-observed_(b, b)) +
                            2 * std::exp(observed_pmi(a, b)) - 1;
    return std::sqrt((std::max(variance, 0.0) + 4 / cases_) / cases_);
  }

  /// The same between a and b, among the cases where x is absent.
  double pmi_given(Index a, Index b, Index x) {
    Vector<double>& triples = triples_[std::minmax(a, b)];
    if (triples.size() == 0) {
      triples.resize(findings());
      workers_.for_blocks(findings(), 16, [&](Range some) {
        for (Index y = some.begin; y < some.end; ++y) triples[y] = log_absence(a, b, y);
      });
    }
    double triple = triples[x];
    for (const Cause& cause : removed_) triple -= log_factor(cause, {a, b, x});
    return triple + pairs_(x, x) - pairs_(a, x) - pairs_(b, x);
  }

 private:
  static double log_factor(const Cause& cause, std::initializer_list<Index> findings) {
    double failure = 1;
    for (const Index i : findings) failure *= 1 - cause.weights[i];
    return failure == 1 ? 0 : std::log1p(cause.prior * (failure - 1));
  }

  [[nodiscard]] double log_absence(Index a, Index b, Index c) const {
    const auto any = [](std::uint64_t x, std::uint64_t y, std::uint64_t z) { return x | y | z; };
    const Index present = count_of(any, present_[a], present_[b], present_[c]);
    return std::log(std::max(0.5, cases_ - static_cast<double>(present)) / cases_);
  }

  const Workers& workers_;
  double cases_;
  /// For each finding, the cases that have it.
  std::vector<RowSet> present_;
  /// Logarithms, with single findings on the diagonal: as counted, and without the removed causes.
  Matrix<double> observed_;
  Matrix<double> pairs_;
  std::map<std::pair<Index, Index>, Vector<double>> triples_;
  std::vector<Cause> removed_;
};

/// Leaves the moments that the estimate's causes do not account for.
inline void remove_all(AbsenceMoments& moments, const Estimate& net) {
  moments.restore();
  for (Index j = 0; j < net.causes(); ++j) moments.remove({net.priors[j], net.weights.row(j)});
}

/// The leaks are what the causes leave. One that they overshoot starts small, not at zero.
inline void set_leaks(AbsenceMoments& moments, Estimate& net) {
  remove_all(moments, net);
  for (Index i = 0; i < net.findings(); ++i)
    net.weights(net.causes(), i) = Estimate::inside(std::max(moments.presence(i), moments.pmi_error(i, i)));
}

/// A check that the fit could have failed: no dependence between two findings may be left over.
inline void check_independence(AbsenceMoments& moments, const Estimate& net, Report& report) {
  remove_all(moments, net);
  std::pair<Index, Index> worst;
  report.residual = 0;
  for (Index a = 0; a < net.findings(); ++a) {
    for (Index b = 0; b < a; ++b) {
      const double score = std::abs(moments.pmi(a, b)) / moments.pmi_error(a, b);
      if (score > report.residual) worst = {b, a};
      report.residual = std::max(report.residual, score);
    }
  }
  if (report.residual < 7) return;
  report.flag(FindingCode::too_few_components, "the network does not explain how findings ", worst.first, " and ",
              worst.second, " go together: a cause or an edge is missing, or causes are not independent");
}

}  // namespace latent::detail
