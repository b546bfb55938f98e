#include <latent/linalg/detail/gemm.hpp>

#include "tensor/fixtures.hpp"

namespace latent {
namespace {

/// sum_r w_r a_r^3, never formed.
struct SumOfCubes {
  using Scalar = double;
  Vector<double> weights;
  Matrix<double> factor;

  [[nodiscard]] Index dimension() const { return factor.rows(); }
  [[nodiscard]] Matrix<double> apply(const Matrix<double>& u) const {
    return detail::multiply(factor,
                            Matrix<double>(weights.asDiagonal() * detail::multiply(factor.transpose(), u).cwiseAbs2()));
  }
};

PlantedCp<double> orthogonal(const Shape& shape, Index rank, double weight_ratio, double noise = 0) {
  return planted_cp(
      {.shape = shape, .rank = rank, .symmetric = true, .cosine = 0, .weight_ratio = weight_ratio, .noise = noise});
}

TEST_CASE("The power method is exact on orthogonal tensors, explicit or implicit") {
  for (const auto& planted :
       {orthogonal({6, 6, 6}, 6, 100), orthogonal({9, 9, 9}, 3, 1), orthogonal({4, 4, 4, 4}, 4, 2)}) {
    const auto model = tensor_power(planted.tensor, planted.weights.size());
    CHECK(model.report.status == Status::converged);
    CHECK(worst_distance(planted, model) < 1e-8);
    CHECK(residual_of(planted.tensor, as_cp(model, planted.tensor.order())) < 1e-8);
  }
  const auto planted = orthogonal({8, 8, 8}, 5, 4);
  const auto model = tensor_power(SumOfCubes{1e-6 * planted.weights, planted.factors[0]}, 5);
  CHECK(max_difference(model.factor, planted.factors[0]) < 1e-8);
  CHECK(max_difference(1e6 * model.weights, planted.weights) < 1e-8);
  const auto top_two = tensor_power(planted.tensor, 2);
  CHECK(max_difference(top_two.factor, planted.factors[0].leftCols(2)) < 1e-8);
  CHECK(std::abs(top_two.report.residual - 0.5) < 1e-6);
}

TEST_CASE("Both symmetric methods find negative weights at even orders") {
  auto planted = orthogonal({4, 4, 4, 4}, 3, 4);
  planted.weights[1] *= -1;
  const Tensor<double> t = reconstruct(CpModel<double>{planted.weights, planted.factors});
  CHECK(max_difference(tensor_power(t, 3).weights, planted.weights) < 1e-8);
  CHECK(max_difference(fit_symmetric_cp(t, 3).weights, planted.weights) < 1e-8);
  CHECK(max_difference(tensor_power(Tensor<float>::copy_of(t.view()), 3).weights, planted.weights) < 1e-5);
}

TEST_CASE("Whitening, the power method and unwhitening recover a mixture from its moments") {
  const Matrix<double> means = Random(1).normal_matrix(7, 3);
  const Vector<double> shares{{0.1, 0.3, 0.6}};
  const Matrix<double> second = (means * shares.asDiagonal()).lazyProduct(means.transpose());
  const Tensor<double> third = reconstruct(CpModel<double>{shares, {means, means, means}});
  const auto whitening = whiten(second, 3);
  const auto found = unwhiten(tensor_power(whiten(third, whitening), 3), whitening);
  CHECK(max_difference(found.weights, shares) < 1e-9);
  CHECK(max_difference(found.components, means.transpose()) < 1e-9);

  const Tensor<double> fourth = reconstruct(CpModel<double>{shares, {means, means, means, means}});
  CHECK(max_difference(unwhiten(tensor_power(whiten(fourth, whitening), 3), whitening, 4).weights, shares) < 1e-9);

  const auto too_many = whiten(second, 4);
  CHECK(reports(too_many.report, "only 3 positive eigenvalues"));
  CHECK(too_many.map.col(3).isZero(0));
  CHECK_REJECTS("must be", whiten(means, 2));
}

TEST_CASE("Symmetric CP is exact for components that are not orthogonal, and for more than the dimension") {
  for (const auto& [shape, rank] :
       {std::pair<Shape, Index>{{6, 6, 6}, 6}, {{5, 5, 5, 5}, 3}, {{5, 5, 5, 5}, 7}, {{3, 3, 3, 3, 3}, 4}}) {
    CAPTURE(shape, rank);
    const auto planted = planted_cp({.shape = shape, .rank = rank, .symmetric = true, .weight_ratio = 2});
    const auto model = fit_symmetric_cp(planted.tensor, rank);
    CHECK(model.report.status == Status::converged);
    CHECK(worst_distance(planted, model) < 1e-8);
    CHECK(max_difference(model.weights, planted.weights) < 1e-8);
  }
}

TEST_CASE("The symmetric polish ends where the gradient vanishes") {
  const auto planted = planted_cp({.shape = {7, 7, 7}, .rank = 3, .symmetric = true, .noise = 0.2});
  const auto model = as_cp(fit_symmetric_cp(planted.tensor, 3), 3);
  const Tensor<double> error(planted.tensor.shape(), reconstruct(model).values() - planted.tensor.values());
  CHECK(mttkrp(error, model.factors, 0).norm() < 1e-4);
  CHECK(std::abs(model.report.residual - residual_of(planted.tensor, model)) < 1e-12);
  CHECK(model.report.residual < fit_symmetric_cp(planted.tensor, 3, {.polish = false}).report.residual);
}

TEST_CASE("Symmetric methods report zero tensors and wrong ranks, and refuse asymmetric tensors") {
  const Tensor<double> zero({3, 3, 3});
  const auto planted = orthogonal({6, 6, 6}, 2, 2);
  for (const auto& model : {tensor_power(zero, 2), fit_symmetric_cp(zero, 2)}) {
    CHECK(reports(model.report, "T is zero"));
    CHECK(reconstruct(as_cp(model, 3)).values().isZero(0));
  }
  for (const auto& model : {tensor_power(planted.tensor, 4), fit_symmetric_cp(planted.tensor, 4)}) {
    CHECK(reports(model.report, "rank 4 is too high"));
    CHECK(residual_of(planted.tensor, as_cp(model, 3)) < 1e-8);
  }
  CHECK(tensor_power(orthogonal({8, 8, 8}, 2, 2, 0.05).tensor, 4).report.status == Status::assumption_violated);
  const auto oblique = planted_cp({.shape = {6, 6, 6}, .rank = 3, .symmetric = true, .cosine = 0.7});
  const auto misled = tensor_power(oblique.tensor, 3);
  CHECK(misled.report.status == Status::assumption_violated);
  CHECK(misled.weights[0] < 5);
  // Too low a rank must still use every component.
  CHECK(std::abs(fit_symmetric_cp(orthogonal({5, 5, 5}, 5, 1).tensor, 4).report.residual - std::sqrt(0.2)) < 1e-6);
  const Run cancel{.progress = [](const Progress&) { return false; }};
  CHECK(tensor_power(planted.tensor, 2, {.run = cancel}).report.status == Status::cancelled);
  CHECK(fit_symmetric_cp(orthogonal({6, 6, 6}, 2, 2, 0.1).tensor, 2, {.run = cancel}).report.status ==
        Status::cancelled);

  Tensor<double> skewed = planted.tensor;
  skewed(1, 1, 2) += 0.01;
  CHECK_REJECTS("swapping modes 1 and 2 changes T", tensor_power(skewed, 2));
  CHECK_REJECTS("must be symmetric", fit_symmetric_cp(skewed, 2));
  CHECK_REJECTS("T is 3 x 3 x 4, but must be symmetric", fit_symmetric_cp(Tensor<double>({3, 3, 4}), 2));
  CHECK_REJECTS("k is 7, but must be between 1 and 6", tensor_power(planted.tensor, 7));
  CHECK_REJECTS("must stay finite",
                tensor_power(SumOfCubes{Vector<double>{{not_a_number}}, Matrix<double>::Ones(3, 1)}, 1));
  skewed(1, 1, 2) = not_a_number;
  CHECK_REJECTS("T(1, 1, 2) is nan", tensor_power(skewed, 2));
}

}  // namespace
}  // namespace latent
