#pragma once

#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/cnf.hpp>
#include <latent/core/pick_rows.hpp>
#include <latent/core/random.hpp>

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
inline Cnf planted_formula(const PlantedFormulaOptions& options = {}) {
  const auto& [variables, length, uses, block, extremal, seed] = options;
  detail::check_between("variables", variables, 1, Index{1} << 29, "2^29");
  detail::check_between("length", length, 1, variables, "the number of variables");
  detail::check_between("uses", uses, 1, (Index{1} << 30) / variables, "2^30 literals");
  detail::require(block > 0 && length % block == 0, "block is ", block, ", but must divide the length");
  Random random(seed);
  Cnf formula{variables};
  std::vector<Index> order = detail::all_indices(variables / block);
  for (Index use = 0; use < (extremal ? 2 : uses); ++use) {
    random.shuffle(order);
    for (Index place = 0; place < variables / length * length; ++place) {
      if (place % length == 0) formula.clauses.emplace_back();
      const auto variable = static_cast<int>(order[place / block] * block + place % block + 1);
      formula.clauses.back().push_back((extremal ? use == 0 : random.sign() > 0) ? variable : -variable);
    }
  }
  return formula;
}

}  // namespace latent
