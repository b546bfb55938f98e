#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/types.hpp>
#include <vector>

namespace latent {

/// A formula in conjunctive normal form. As in DIMACS, the literal v stands for variable v, counted from 1, and -v for
/// its negation.
struct Cnf {
  Index variables = 0;
  std::vector<std::vector<int>> clauses = {};
  LATENT_FIELDS(variables, clauses);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
