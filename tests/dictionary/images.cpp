#include <latent/io/npy.hpp>

#include "dictionary/support.hpp"

#ifdef LATENT_TEST_ZLIB
#include "support/gunzip.hpp"
#endif

namespace latent {
namespace {

Matrix<double> ripples(Index height, Index width) {
  return Matrix<double>::NullaryExpr(height, width, [](Index i, Index j) {
    return 100 + 50 * std::cos(0.5 * static_cast<double>(i)) + 30 * std::cos(0.3 * static_cast<double>(j));
  });
}

double pixel_error(const Matrix<double>& a, const Matrix<double>& b) {
  return (a - b).norm() / std::sqrt(static_cast<double>(a.size()));
}

TEST_CASE("Patches go row by row, less their means") {
  const ImagePatches patches(Matrix<double>{{1, 2, 4}, {3, 6, not_a_number}, {0, 7, 5}}, 2);
  REQUIRE(patches.rows() == 4);
  const auto [x, means] = patches.cut({0, 4});
  CHECK(max_difference(means, Vector<double>{{3, 4, 4, 6}}) == 0);
  CHECK(max_difference(x.row(2), RowVector<double>{{-1, 2, -4, 3}}) == 0);
  CHECK(std::isnan(x(1, 3)));
  CHECK(ImagePatches(Matrix<double>::Constant(7, 7, 0.1), 7).cut({0, 1}).patches.norm() == 0);
}

TEST_CASE("The level of noise is estimated") {
  Matrix<double> image = ripples(90, 160) + 7 * Random(1).normal_matrix(90, 160);
  image.rightCols(90).setConstant(255);
  CHECK(std::abs(estimate_noise(image) - 7) < 0.4);
}

TEST_CASE("Gaps are filled, and the pixels that are known stay") {
  const Matrix<double> truth = ripples(14, 17);
  Matrix<double> image = truth;
  for (Index e = 0; e < image.size(); e += 5) image(e) = not_a_number;
  const Matrix<double> filled = restore_image(image, {.side = 5, .atoms = cosine_atoms(5, 7)}).image;
  CHECK(pixel_error(filled, truth) < 2);
  CHECK(max_difference(Matrix<double>(image.array().isNaN().select(filled, image)), filled) == 0);

  Matrix<double> flat = Matrix<double>::Constant(9, 9, 3);
  flat.topRows(6).setConstant(not_a_number);
  CHECK(max_difference(restore_image(flat, {.side = 3, .atom_count = 9}).image, Matrix<double>::Constant(9, 9, 3)) <
        1e-12);
  CHECK_REJECTS("must have a known pixel", restore_image(Matrix<double>(flat.topRows(6)), {.side = 3}));
  CHECK_REJECTS("side is 15", restore_image(image, {.side = 15}));
}

TEST_CASE("A small image is denoised", "[.large]") {
  const Matrix<double> truth = ripples(20, 20);
  CHECK(pixel_error(restore_image(truth + 10 * Random(1).normal_matrix(20, 20), {.noise = 10}).image, truth) < 7);
}

Matrix<double> read_photograph(const std::string& name) {
  std::istringstream file(file_text(data_file("images/" + name + ".pgm")));
  std::string magic;
  Index width = 0;
  Index height = 0;
  int white = 0;
  file >> magic >> width >> height >> white;
  REQUIRE((magic == "P5" && white == 255 && file.get() == '\n'));
  Matrix<double> image(height, width);
  std::generate_n(image.data(), image.size(), [&] { return file.get(); });
  return image;
}

TEST_CASE("Photographs are denoised as well as by K-SVD", "[.data]") {
  for (const auto& [name, ksvd] :
       {std::pair{"camera", 29.53}, {"astronaut", 30.37}, {"coffee", 29.56}, {"brick", 34.11}}) {
    const Matrix<double> truth = read_photograph(name);
    const Matrix<double> noisy = truth + 25 * Random(7).normal_matrix(truth.rows(), truth.cols());
    const double psnr = 20 * std::log10(255 / pixel_error(restore_image(noisy, {.noise = 25}).image, truth));
    INFO(name);
    CHECK(psnr > ksvd - 0.05);
  }
}

#ifdef LATENT_TEST_ZLIB
TEST_CASE("MNIST's held-out digits are coded as well as by K-SVD", "[.data]") {
  std::stringstream file = gunzipped(data_file("images/mnist10k_images.npy.gz"));
  const Matrix<double> digits = read_npy<double>(file);
  const Matrix<double> held_out = digits.bottomRows(2000);
  const auto [atoms, report] = fit_dictionary(Matrix<double>(digits.topRows(8000)), 256, 10);
  CHECK(report.status == Status::converged);
  CHECK((held_out - decoded(sparse_encode(held_out, atoms, 10), atoms)).norm() <= 0.339 * held_out.norm());
}
#endif

}  // namespace
}  // namespace latent
