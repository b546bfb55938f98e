#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>

namespace latent {

/// `residual` is the weighted root mean square of log count - |v + w|^2 - offset, over the pairs that occur.
struct WordVectorReport : Report {
  /// Of the matrix of pointwise mutual information.
  Vector<double> eigenvalues = {};
  LATENT_FIELDS_AFTER(Report, eigenvalues);
};

template <Real S>
struct WordVectors {
  /// words x dimension. A word that occurs in no pair is 0.
  Matrix<S> vectors = {};
  /// The count of a pair is about exp(|v + w|^2 + offset).
  double offset = 0;
  WordVectorReport report = {};
  LATENT_MODEL(word_vectors, vectors, offset, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
