#pragma once

#include <algorithm>
#include <cstdint>
#include <latent/core/random.hpp>
#include <latent/local_lemma/detail/check_local_lemma-inl.hpp>
#include <latent/local_lemma/detail/clauses.hpp>
#include <latent/local_lemma/resample.hpp>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// A random assignment, and the clauses that it may violate.
class Resampler {
 public:
  Resampler(const Clauses& clauses, std::uint8_t* values, Random random)
      : clauses_(clauses), values_(values), random_(random), marks_(clauses.size()), is_chosen_(clauses.variables()) {
    for (Index v = 0; v < clauses.variables(); ++v) values_[v] = coin();
    for (Index c = 0; c < clauses.size(); ++c) suspect(static_cast<int>(c));
    keep_violated();
  }

  [[nodiscard]] bool is_done() const { return suspects_.empty(); }
  [[nodiscard]] Index resamplings() const { return resamplings_; }

  /// Moser and Tardos: resample violated clauses, one at a time.
  void search_round() {
    for (const int c : std::exchange(suspects_, {})) {
      marks_[c] = Mark::none;
      if (!is_violated(c)) continue;
      ++resamplings_;
      for (const int literal : clauses_.literals(c)) redraw(literal / 2);
      suspect(c);
    }
    keep_violated();
  }

  /// Guo, Jerrum and Liu: grow the violated clauses into a set whose variables satisfy every clause around it, and
  /// resample those. The other variables have then not been looked at, so they are still uniform given the clauses.
  void sampling_round() {
    std::vector<int> chosen = std::exchange(suspects_, {});
    std::vector<int> border;
    std::vector<int> variables;
    for (std::size_t done = 0; done < chosen.size();) {
      const std::size_t old_border = border.size();
      for (; done < chosen.size(); ++done) choose(chosen[done], variables, border);
      std::copy_if(border.begin() + static_cast<Index>(old_border), border.end(), std::back_inserter(chosen),
                   [&](int c) { return !is_satisfied_by_chosen(c); });
    }
    for (const int c : border) marks_[c] = Mark::none;
    for (const int c : chosen) marks_[c] = Mark::none;
    for (const int v : variables) {
      is_chosen_[v] = 0;
      redraw(v);
    }
    for (const int c : chosen) suspect(c);
    resamplings_ += std::ssize(chosen);
    keep_violated();
  }

 private:
  enum class Mark : std::uint8_t { none, listed };

  std::uint8_t coin() { return static_cast<std::uint8_t>(random_.bits() >> 63U); }
  [[nodiscard]] bool is_true(int literal) const { return values_[literal / 2] == literal % 2; }

  [[nodiscard]] bool is_violated(int c) const {
    return std::ranges::none_of(clauses_.literals(c), [&](int literal) { return is_true(literal); });
  }

  [[nodiscard]] bool is_satisfied_by_chosen(int c) const {
    return std::ranges::any_of(clauses_.literals(c),
                               [&](int literal) { return is_chosen_[literal / 2] != 0 && is_true(literal); });
  }

  void list_in(std::vector<int>& list, int c) {
    if (std::exchange(marks_[c], Mark::listed) == Mark::none) list.push_back(c);
  }

  void suspect(int c) { list_in(suspects_, c); }

  void keep_violated() {
    std::erase_if(suspects_,
                  [&](int c) { return (marks_[c] = is_violated(c) ? Mark::listed : Mark::none) == Mark::none; });
  }

  void redraw(int v) {
    const int old_literal = 2 * v + values_[v];
    values_[v] = coin();
    if (is_true(old_literal)) return;
    for (const int c : clauses_.users(old_literal)) suspect(c);
  }

  /// Takes a clause's variables, and lists the clauses that they bring to the border.
  void choose(int c, std::vector<int>& variables, std::vector<int>& border) {
    for (const int literal : clauses_.literals(c)) {
      if (std::exchange(is_chosen_[literal / 2], 1) != 0) continue;
      variables.push_back(literal / 2);
      for (const int other : clauses_.users(literal)) list_in(border, other);
      for (const int other : clauses_.users(Clauses::negation(literal))) list_in(border, other);
    }
  }

  const Clauses& clauses_;
  std::uint8_t* values_;
  Random random_;
  std::vector<int> suspects_;
  std::vector<Mark> marks_;
  std::vector<std::uint8_t> is_chosen_;
  Index resamplings_ = 0;
};

/// Runs rounds on each of `count` assignments until it satisfies the formula. They take turns, so that progress is told
/// from the caller's thread; the first that runs out of steps ends the call.
inline Assignments resample(const Cnf& formula, Index count, void (Resampler::*round)(),
                            const ResamplingOptions& options) {
  constexpr Index at_once = 64;
  constexpr Index turn = 1 << 18;
  const Workers workers(options.run);
  check_at_least("max_resamplings", options.max_resamplings, Index{0});
  const Clauses clauses(formula);
  check_between("count", count, 1,
                static_cast<Index>(std::min<std::int64_t>((std::int64_t{1} << 34) / (clauses.variables() + 1),
                                                          std::numeric_limits<Index>::max())),
                "2^34 values");
  const Index limit = options.max_resamplings > 0 ? options.max_resamplings : 1000000 + 100 * clauses.size();

  Assignments result{Matrix<std::uint8_t>::Zero(count, clauses.variables()),
                     {{.residual = static_cast<double>(count)}, check_local_lemma(clauses)}};
  ResamplingReport& report = result.report;
  for (Index first = 0; first < count && report.status == Status::converged; first += at_once) {
    std::vector<Resampler> group;
    for (Index i = first; i < std::min(count, first + at_once); ++i)
      group.emplace_back(clauses, result.values.data() + i * clauses.variables(), Random(options.run.seed, i));
    for (Index allowed = 0; !std::ranges::all_of(group, &Resampler::is_done);) {
      if (allowed == limit) {
        report.stop(Status::iteration_limit, "clauses were still violated after ", limit,
                    " resamplings; the formula is too dense for this method, or has no solution");
      }
      if (allowed == limit || !workers.proceed({"resampling", first, count}, report)) break;
      allowed = std::min(limit, allowed + turn);
      workers.for_each(std::ssize(group), [&](Index i) {
        while (!group[i].is_done() && group[i].resamplings() < allowed) (group[i].*round)();
      });
    }
    for (const Resampler& one : group) {
      report.iterations += one.resamplings();
      report.residual -= one.is_done() ? 1 : 0;
    }
  }
  return result;
}

}  // namespace detail

LATENT_LINKED Assignments find_assignment(const Cnf& formula, const ResamplingOptions& options) {
  return detail::resample(formula, 1, &detail::Resampler::search_round, options);
}

LATENT_LINKED Assignments sample_assignments(const Cnf& formula, Index count, const ResamplingOptions& options) {
  return detail::resample(formula, count, &detail::Resampler::sampling_round, options);
}

}  // namespace latent
