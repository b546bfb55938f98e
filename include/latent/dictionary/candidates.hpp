#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>

/// What the starts share.
namespace latent {

struct StartOptions {
  /// How many pairs of signals are tried for each atom.
  Index pairs_per_atom = 4;
  Run run = {};
  LATENT_FIELDS(pairs_per_atom, run);
};

template <Real S>
struct StartingAtoms {
  /// Unit rows, the likeliest first. There are fewer than were asked for if no more distinct ones were found.
  Matrix<S> atoms = {};
  Report report = {};
  LATENT_FIELDS(atoms, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
