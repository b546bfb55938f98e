#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <vector>

namespace latent {

enum class AtomUpdate : std::uint8_t {
  /// The method of optimal directions: least squares for all atoms at once.
  mod,
  /// Approximate K-SVD: one power step for each atom in turn, with its coefficients.
  ksvd,
  /// Codes by thresholding, and moves each atom along its signals' signed residuals. It needs low coherence.
  neural,
};

enum class DictionaryStart : std::uint8_t {
  /// `pairwise` or `signals`, whichever codes better at once.
  automatic,
  pairwise,
  correlation_graph,
  er_spud,
  /// Random signals, as K-SVD usually takes.
  signals,
};

struct DictionaryOptions {
  AtomUpdate update = AtomUpdate::mod;
  DictionaryStart start = DictionaryStart::automatic;
  /// A warm start, which takes the place of `start`. If it has too few rows, signals make up the rest.
  Matrix<double> atoms = {};
  /// A signal takes no more atoms once |x - c A| <= max_error.
  double max_error = 0;
  /// Whether atoms may be split, given up and folded into each other, to get out of local minima.
  bool replace_atoms = true;
  /// The most signals held at once. 0 means max(32,768, 128 atom_count).
  Index batch_size = 0;
  /// With more signals than that, the updates from all of them after a random batch has been fitted.
  Index passes = 1;
  /// Without it, the result is the start.
  bool polish = true;
  /// Rounds on the first batch.
  Index max_iterations = 200;
  /// Stop when a round lowers the residual by less than this share of it, on average over the last four.
  double tolerance = 1e-3;
  Run run = {};
  LATENT_FIELDS(update, start, atoms, max_error, replace_atoms, batch_size, passes, polish, max_iterations, tolerance,
                run);
};

/// `residual` is |X - C A| / |X| on the first batch, for the final atoms.
struct DictionaryReport : Report {
  /// The largest |cosine| of two atoms.
  double coherence = 0;
  /// The share of the first batch's signals that use each atom.
  Vector<double> use = {};
  /// The residual of the start, and after each round, with giant signals shortened.
  std::vector<double> residuals = {};
  /// The median of |x - c A| / |x|. Unlike `residual`, it is not held up by signals that the coder gets wrong.
  double median_residual = 0;
  /// The cost of coding the signals over that of coding random sums of them. Near 1, nothing sparse was found.
  double cost_ratio = 0;
  /// How many times an atom was replaced.
  Index replacements = 0;
  LATENT_FIELDS_AFTER(Report, coherence, use, residuals, median_residual, cost_ratio, replacements);
};

template <Real S>
struct Dictionary {
  /// m x d, with unit rows. Their order and signs mean nothing, but follow a warm start's.
  Matrix<S> atoms = {};
  DictionaryReport report = {};
  LATENT_MODEL(dictionary, atoms, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
