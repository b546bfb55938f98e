#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/dictionary/image_patches.hpp>
#include <latent/dictionary/model.hpp>

namespace latent {

struct RestoreOptions {
  /// The deviation of the pixels' Gaussian noise. With 0, known pixels are kept as they are.
  double noise = 0;
  Index side = 8;
  /// A small image gets fewer, and a tiny one keeps the cosines. There are never fewer than side^2.
  Index atom_count = 256;
  /// Atoms of side^2 pixels to use as they are, in place of learning some from the image.
  Matrix<double> atoms = {};
  Run run = {};
  LATENT_FIELDS(noise, side, atom_count, atoms, run);
};

template <Real S>
struct RestoredImage {
  Matrix<S> image = {};
  Matrix<S> atoms = {};
  /// Of the dictionary's fit, if there was one.
  DictionaryReport report = {};
  LATENT_FIELDS(image, atoms, report);
};

namespace detail::erased {

LATENT_LINKED double estimate_noise(const Matrix<double>& x);

template <Real S>
RestoredImage<S> restore_image(const Matrix<double>& image, const RestoreOptions& options);

}  // namespace detail::erased

/// The deviation of an image's white Gaussian noise, from the median size of its finest diagonal details (Donoho,
/// Johnstone 1994). Fine texture counts as noise too; flat or saturated areas do not count. NaN marks a gap.
template <DenseInput Image>
double estimate_noise(const Image& x) {
  return detail::erased::estimate_noise(x.matrix().template cast<double>());
}

/// Takes Gaussian noise out of a grey image and fills its gaps, which are marked by NaN (Elad, Aharon 2006; Mairal,
/// Elad, Sapiro 2008).
///
/// Atoms are learned from the image's own patches, starting from cosines. Every patch is coded down to 1.12 times the
/// noise, and each pixel is a mean over the patches that hold it. A heuristic. Time and memory grow as the pixels do.
template <DenseInput Image>
RestoredImage<ScalarOf<Image>> restore_image(const Image& image, const RestoreOptions& options = {}) {
  return detail::erased::restore_image<ScalarOf<Image>>(image.matrix().template cast<double>(), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/dictionary/detail/restore_image-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
