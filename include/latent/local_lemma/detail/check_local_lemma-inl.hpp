#pragma once

#include <algorithm>
#include <latent/local_lemma/check_local_lemma.hpp>
#include <latent/local_lemma/detail/clauses.hpp>
#include <numbers>
#include <utility>
#include <vector>

namespace latent {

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
        fewest_shared = std::min<Index>(fewest_shared, end - first);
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

LATENT_LINKED LocalLemmaCheck check_local_lemma(const Cnf& formula) {
  return detail::check_local_lemma(detail::Clauses(formula));
}

}  // namespace latent
