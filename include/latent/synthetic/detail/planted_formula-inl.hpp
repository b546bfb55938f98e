#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/random.hpp>
#include <latent/synthetic/planted_formula.hpp>
#include <vector>

namespace latent {

LATENT_LINKED Cnf planted_formula(const PlantedFormulaOptions& options) {
  const auto& [variables, length, uses, block, extremal, seed] = options;
  detail::check_between("variables", variables, 1, Index{1} << 29, "2^29");
  detail::check_between("length", length, 1, variables, "the number of variables");
  detail::check_between("uses", uses, 1, (Index{1} << 30) / variables, "2^30 literals");
  require(block > 0 && length % block == 0, "block is ", block, ", but must divide the length");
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
