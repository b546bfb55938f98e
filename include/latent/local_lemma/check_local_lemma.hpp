#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/cnf.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>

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
  LATENT_FIELDS(degree, load, extremal, sampling_load);

  /// The lemma's condition: there is a solution, and search expects at most e sum(p) resamplings.
  [[nodiscard]] bool search_is_linear() const { return load <= 1; }
  [[nodiscard]] bool sampling_is_linear() const { return (extremal && load <= 1) || sampling_load <= 1; }
};

/// Tests the conditions under which search (Moser, Tardos 2010; Pegden 2014) and sampling (Guo, Jerrum, Liu 2019) take
/// linear time. They are sufficient, and far from necessary. It costs O(clauses x degree), for a degree of up to 1,024.
LATENT_LINKED LocalLemmaCheck check_local_lemma(const Cnf& formula);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/local_lemma/detail/check_local_lemma-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
