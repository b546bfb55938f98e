#pragma once

#include <algorithm>
#include <cmath>
#include <latent/local_lemma/clauses.hpp>
#include <numbers>
#include <utility>
#include <vector>

namespace latent {

/// What is proved about a formula. Clauses that share a variable are neighbours, and p is the chance 2^-length that a
/// random assignment violates a clause.
struct LocalLemmaCheck {
  /// The most neighbours of a clause.
  Index degree = 0;
  /// e times the largest sum of p over a clause and its neighbours: e p (degree + 1) if the lengths are equal.
  double load = 0;
  /// Whether no two neighbours can be violated together.
  bool extremal = true;
  /// The larger of 6 e p degree^2 and 3 e r degree, where r is 2^-(the fewest variables that neighbours share).
  double sampling_load = 0;

  /// The lemma's condition: there is a solution, and search expects at most e sum(p) resamplings.
  [[nodiscard]] bool search_is_linear() const { return load <= 1; }
  [[nodiscard]] bool sampling_is_linear() const { return (extremal && load <= 1) || sampling_load <= 1; }
};

namespace detail {

inline LocalLemmaCheck check_local_lemma(const Clauses& clauses) {
  // Past this many shared literals a clause gets upper bounds, which keeps the check linear in the formula.
  constexpr Index most_counted = 1024;
  const auto chance = [&](Index c) { return std::ldexp(1.0, -static_cast<int>(clauses.literals(c).size())); };
  std::vector<double> by_variable(clauses.variables());
  double largest_chance = 0;
  for (Index c = 0; c < clauses.size(); ++c) {
    for (const int literal : clauses.literals(c)) by_variable[literal / 2] += chance(c);
    largest_chance = std::max(largest_chance, chance(c));
  }

  LocalLemmaCheck check;
  Index fewest_shared = most_counted;
  std::vector<std::pair<int, bool>> meetings;  // a neighbour, and whether it has the literal's negation
  for (Index c = 0; c < clauses.size(); ++c, meetings.clear()) {
    Index degree = 0;
    double sum = chance(c);
    for (const int literal : clauses.literals(c)) {
      degree += std::ssize(clauses.users(literal)) + std::ssize(clauses.users(Clauses::negation(literal))) - 1;
      sum += by_variable[literal / 2] - chance(c);
    }
    if (degree > most_counted) {
      check.extremal = false;
      fewest_shared = 1;
    } else {
      for (const int literal : clauses.literals(c)) {
        for (const int other : clauses.users(literal)) meetings.emplace_back(other, false);
        for (const int other : clauses.users(Clauses::negation(literal))) meetings.emplace_back(other, true);
      }
      std::erase(meetings, std::pair(static_cast<int>(c), false));
      std::sort(meetings.begin(), meetings.end());
      degree = 0;
      sum = chance(c);
      for (auto first = meetings.begin(), end = first; first != meetings.end(); first = end, ++degree) {
        end = std::upper_bound(first, meetings.end(), std::pair(first->first, true));
        sum += chance(first->first);
        fewest_shared = std::min(fewest_shared, end - first);
        check.extremal = check.extremal && end[-1].second;
      }
    }
    check.degree = std::max(check.degree, degree);
    // A clause without neighbours is no obstacle, however short.
    if (degree > 0) check.load = std::max(check.load, std::numbers::e * sum);
  }
  const auto degree = static_cast<double>(std::max<Index>(check.degree, 2));
  check.sampling_load = 3 * std::numbers::e * degree *
                        std::max(2 * largest_chance * degree, std::ldexp(1.0, -static_cast<int>(fewest_shared)));
  return check;
}

}  // namespace detail

/// Tests the conditions under which search (Moser, Tardos 2010; Pegden 2014) and sampling (Guo, Jerrum, Liu 2019) take
/// linear time. They are sufficient, and far from necessary. It costs O(clauses x degree), for a degree of up to 1,024.
inline LocalLemmaCheck check_local_lemma(const Cnf& formula) {
  return detail::check_local_lemma(detail::Clauses(formula));
}

}  // namespace latent
