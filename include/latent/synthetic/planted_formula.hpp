#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/cnf.hpp>
#include <latent/core/detail/linkage.hpp>

namespace latent {

struct PlantedFormulaOptions {
  Index variables = 1000;
  /// The literals in a clause.
  Index length = 8;
  /// The clauses that a variable is in.
  Index uses = 4;
  /// Variables come in blocks of this many, which clauses share whole.
  Index block = 1;
  /// Each variable is used once with each sign, whatever `uses` says.
  bool extremal = false;
  std::int64_t seed = 0;
};

/// A random formula in which a clause has at most (uses - 1) length / block neighbours.
LATENT_LINKED Cnf planted_formula(const PlantedFormulaOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_formula-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
