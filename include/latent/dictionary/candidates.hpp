#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/report.hpp>
#include <latent/core/run.hpp>

/// What the starts share.
namespace latent {

struct StartOptions {
  /// How many pairs of signals are tried for each atom.
  Index pairs_per_atom = 4;
  Run run = {};
};

template <Real S>
struct StartingAtoms {
  /// Unit rows, the likeliest first. There are fewer than were asked for if no more distinct ones were found.
  Matrix<S> atoms = {};
  Report report = {};
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
