#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/dictionary/detail/fit_dictionary-inl.hpp>
#include <latent/dictionary/detail/sparse_encode.hpp>
#include <latent/dictionary/encode_options.hpp>
#include <latent/dictionary/image_patches.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/dictionary/restore_image.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/products.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// How patches are coded: down to the noise or, without any, to a small share of the image's contrast.
struct PatchCoding {
  PatchCoding(const Matrix<double>& image, const RestoreOptions& options) {
    std::vector<double> known;
    std::copy_if(image.data(), image.data() + image.size(), std::back_inserter(known),
                 [](double pixel) { return !std::isnan(pixel); });
    const auto range = [&](double tail) { return quantile_of(known, 1 - tail) - quantile_of(known, tail); };
    require(!known.empty() && std::isfinite(range(0)), "the image must have a known pixel, and no infinite one");
    const double contrast = range(0.01) > 0 ? range(0.01) : range(0);  // a few hot pixels do not count
    max_error = (options.noise > 0 ? 1.12 * options.noise : 0.03 * contrast) * static_cast<double>(options.side);
    sparsity = options.side * options.side / 2;
  }

  double max_error = 0;
  Index sparsity = 0;
};

/// Each pixel as the mean of what the coded patches over it say. It is NaN where none of them has a known pixel.
inline Matrix<double> average_patches(const Workers& workers, const ImagePatches& patches, const Matrix<double>& atoms,
                                      const PatchCoding& coding, Report& report) {
  const bool gaps = patches.image().hasNaN();
  const EncodeOptions options{.coder = gaps ? Coder::omp : Coder::ols, .max_error = coding.max_error, .missing = gaps};
  Matrix<double> sums = Matrix<double>::Zero(patches.image().rows(), patches.image().cols());
  Matrix<double> weights = sums;
  for (Index first = 0; first < patches.rows(); first += rows_per_chunk) {
    if (!workers.proceed({"restoring", first, patches.rows()}, report)) return patches.image();
    const auto [x, means] = patches.cut({first, std::min(patches.rows(), first + rows_per_chunk)});
    const SparseMatrix<double> codes =
        sparse_encode<double, float>(DenseReader(workers, x), atoms, {coding.sparsity, options});
    const Matrix<double> fitted = product(workers, sparse_view(codes), atoms);
    for (Index i = 0; i < x.rows(); ++i) {
      if (std::isnan(means[i])) continue;
      // A patch keeps the noise along each atom that it uses, so a sparser one is the more reliable.
      const double weight = 1 / std::sqrt(static_cast<double>(1 + sparse_view(codes).row(i).size));
      auto sum = patches.place(sums, first + i);
      sum.array() += weight * (Matrix<double>::Map(&fitted(i, 0), sum.rows(), sum.cols()).array() + means[i]);
      patches.place(weights, first + i).array() += weight;
    }
  }
  return sums.cwiseQuotient(weights);
}

/// The image, with the gaps filled from their edges inwards.
inline Matrix<double> fill_gaps(const Workers& workers, Matrix<double> image, const Matrix<double>& atoms, Index side,
                                const PatchCoding& coding, Report& report) {
  while (image.hasNaN() && report.status != Status::cancelled) {
    const Matrix<double> estimate = average_patches(workers, ImagePatches(image, side), atoms, coding, report);
    image = image.array().isNaN().select(estimate, image);
  }
  return image;
}

inline RestoredImage<double> restore_image(const Matrix<double>& image, const RestoreOptions& options) {
  const Workers workers(options.run);
  check_at_least("noise", options.noise, 0.0);
  check_between("side", options.side, 2, std::min<Index>({32, image.rows(), image.cols()}),
                "the image's shorter side, or 32");
  check_between("atom_count", options.atom_count, 1, most_atoms, "the limit");
  const PatchCoding coding(image, options);
  RestoredImage<double> result{image, options.atoms};
  auto& [restored, atoms, report] = result;
  if (atoms.size() > 0) {
    check_atoms("options.atoms", atoms);
    check_columns("options.atoms", atoms.cols(), "a patch", options.side * options.side);
  } else {
    // Atoms that had few patches each would learn their noise, and too few atoms would not span a patch.
    const Index most = std::min(options.atom_count, ImagePatches(image, options.side).rows() / 64);
    const Index atom_count = std::max(most, options.side * options.side);
    atoms = cosine_atoms(options.side, static_cast<Index>(std::sqrt(atom_count)));
    const ImagePatches patches(fill_gaps(workers, image, atoms, options.side, coding, report), options.side);
    const bool is_flat = patches.image().maxCoeff() == patches.image().minCoeff();
    if (report.status != Status::cancelled && !is_flat && patches.rows() >= 16 * atom_count) {
      Dictionary<double> learned = fit_dictionary(DenseReader(workers, patches), atom_count, coding.sparsity,
                                                  {.atoms = atoms, .max_error = coding.max_error});
      atoms = std::move(learned.atoms);
      report = std::move(learned.report);
      report.forget_findings();  // atoms need not be the true ones to restore an image
    }
  }
  if (options.noise > 0) {
    restored = average_patches(workers, ImagePatches(image, options.side), atoms, coding, report);
    // What the codes leave is not all noise, so the noisy pixel gets a small say too.
    restored = image.array().isNaN().select(restored, restored + 0.02 * (image - restored));
  }
  restored = fill_gaps(workers, restored, atoms, options.side, coding, report);
  return result;
}

}  // namespace latent::detail

namespace latent::detail::erased {

LATENT_LINKED double estimate_noise(const Matrix<double>& x) {
  std::vector<double> details;
  for (Index i = 1; i < x.rows(); ++i) {
    for (Index j = 1; j < x.cols(); ++j) {
      const double corner = (x(i, j) - x(i - 1, j) - x(i, j - 1) + x(i - 1, j - 1)) / 2;
      const bool is_flat = x(i, j) == x(i - 1, j) && x(i, j) == x(i, j - 1) && corner == 0;
      if (std::isfinite(corner) && !is_flat) details.push_back(std::abs(corner));
    }
  }
  return deviations_per_mad * median_of(std::move(details));
}

template <Real S>
RestoredImage<S> restore_image(const Matrix<double>& image, const RestoreOptions& options) {
  RestoredImage<double> result = detail::restore_image(image, options);
  return {result.image.cast<S>(), result.atoms.cast<S>(), std::move(result.report)};
}
LATENT_INSTANTIATE(restore_image);

}  // namespace latent::detail::erased
