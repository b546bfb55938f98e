#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/row_source.hpp>
#include <span>

namespace latent {

/// Every side x side patch of an image, less its mean, as a row source. Patches and their pixels go row by row.
///
/// It holds one copy of the image, and cuts patches as they are read. NaN stays NaN, and is left out of the means.
class ImagePatches {
 public:
  using Scalar = double;
  using Chunk = DenseView<double>;

  template <DenseInput Image>
  ImagePatches(const Image& image, Index side) : image_(image.matrix().template cast<double>()), side_(side) {
    detail::check_between("the patch's side", side, 2, std::min(image.rows(), image.cols()),
                          "the image's shorter side");
  }

  [[nodiscard]] Index rows() const { return (image_.rows() - side_ + 1) * across(); }
  [[nodiscard]] Index cols() const { return side_ * side_; }
  [[nodiscard]] const Matrix<double>& image() const { return image_; }

  /// Where a patch lies in a matrix of the image's shape.
  template <DenseInput Image>
  [[nodiscard]] auto place(Image& image, Index patch) const {
    return image.block(patch / across(), patch % across(), side_, side_);
  }

  struct Cut {
    Matrix<double> patches = {};
    /// NaN for a patch with no pixel.
    Vector<double> means = {};
  };

  [[nodiscard]] Cut cut(Range range) const {
    Cut part{Matrix<double>(range.size(), cols()), Vector<double>(range.size())};
    for (Index i = 0; i < range.size(); ++i) {
      Matrix<double>::Map(&part.patches(i, 0), side_, side_) = place(image_, range.begin + i);
      // Counting from a known pixel leaves a flat patch exactly zero.
      const std::span pixels(&part.patches(i, 0), cols());
      const double origin =
          *std::find_if(pixels.begin(), pixels.end() - 1, [](double pixel) { return !std::isnan(pixel); });
      double sum = 0;
      double count = 0;
      for (const double pixel : pixels) {
        sum += std::isnan(pixel) ? 0 : pixel - origin;
        count += std::isnan(pixel) ? 0 : 1;
      }
      part.patches.row(i).array() -= part.means[i] = origin + sum / count;
    }
    return part;
  }

  template <std::invocable<const Chunk&, Index> Visit>
  void for_each_chunk(const Visit& visit) const {
    for (Index first = 0; first < rows(); first += rows_per_chunk) {
      visit(detail::dense_view(cut({first, std::min(rows(), first + rows_per_chunk)}).patches), first);
    }
  }

 private:
  [[nodiscard]] Index across() const { return image_.cols() - side_ + 1; }

  Matrix<double> image_;
  Index side_;
};

/// The overcomplete cosine dictionary of side x side patches: frequencies^2 unit atoms. All but the first have mean 0.
LATENT_LINKED Matrix<double> cosine_atoms(Index side, Index frequencies);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/dictionary/detail/image_patches-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
