#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/synthetic/planted_cp.hpp>
#include <latent/tensor.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <unsupported/Eigen/CXX11/Tensor>

#include "tensor/fixtures.hpp"

namespace latent {
namespace {

const std::vector<Shape> awkward_shapes{{7, 5}, {4, 1, 9}, {70, 61, 3}, {3, 40, 70}, {2, 3, 4, 5}, {3, 2, 1, 4, 2}};

Tensor<double> random_tensor(const Shape& shape, Random& random) {
  return {shape, random.normal_matrix(detail::dense_size(shape), 1)};
}

TEST_CASE("A tensor's last index is fastest, and views follow either layout") {
  Tensor<double> t({2, 3, 4}, Vector<double>::LinSpaced(24, 0, 23));
  CHECK(t(1, 2, 3) == 23);
  CHECK(t(1, 0, 2) == 14);
  const TensorView<double> fortran(t.data(), {4, 3, 2}, Layout::first_fastest);
  CHECK(Tensor<float>::copy_of(fortran)(2, 0, 1) == 14);
  CHECK(unfold(t, 1)(2, 4 + 1) == t(1, 2, 1));
  CHECK(unfold(fortran, 0)(3, 2 * 2 + 1) == t(1, 2, 3));

  Eigen::Tensor<double, 3> eigen(4, 3, 2);
  std::copy_n(t.data(), 24, eigen.data());
  CHECK(tensor_view(eigen).data() == eigen.data());
  CHECK(Tensor<double>::copy_of(tensor_view(eigen))(3, 1, 0) == eigen(3, 1, 0));
  const Eigen::TensorMap<const Eigen::Tensor<double, 3, Eigen::RowMajor>> map(t.data(), 2, 3, 4);
  CHECK(unfold(map, 2) == unfold(t, 2));

  CHECK_REJECTS("there are 3 values, but the shape is 2 x 2", Tensor<double>({2, 2}, Vector<double>::Zero(3)));
  CHECK_REJECTS("the shape is 2 x -1", Tensor<double>({2, -1}));
}

TEST_CASE("A sparse tensor sorts its entries, adds up repeats and refuses bad ones") {
  const Matrix<Index> indices{{1, 0, 2}, {0, 1, 1}, {1, 0, 2}};
  const SparseTensor<double> t({2, 2, 3}, indices, Vector<double>{{1, 2, 4}});
  CHECK(t.indices() == Matrix<Index>{{0, 1, 1}, {1, 0, 2}});
  CHECK(t.values() == Vector<double>{{2, 5}});
  CHECK_REJECTS("an index is (1, 0, 2), but the shape is 2 x 2 x 2",
                SparseTensor<double>({2, 2, 2}, indices, Vector<double>::Ones(3)));
  CHECK_REJECTS("T(0, 1, 1) is nan", SparseTensor<double>({2, 2, 3}, indices, Vector<double>{{1, not_a_number, 4}}));
  CHECK_REJECTS("must be 2 x 3", SparseTensor<double>({2, 2, 3}, indices, Vector<double>::Ones(2)));
}

TEST_CASE("Mode products multiply the unfolding, in every mode and layout") {
  Random random(1);
  for (const Shape& shape : awkward_shapes) {
    const Tensor<double> t = random_tensor(shape, random);
    const Tensor<double> stored = first_fastest_copy(t);
    for (Index mode = 0; mode < t.order(); ++mode) {
      CAPTURE(shape, mode);
      const Matrix<double> m = random.normal_matrix(3, shape[mode]);
      const Matrix<double> expected = m.lazyProduct(unfold(t, mode));
      CHECK(max_difference(unfold(mode_product(t, m, mode), mode), expected) < 1e-12);
      CHECK(max_difference(unfold(mode_product(stored.view().reversed(), m, mode), mode), expected) < 1e-12);
    }
  }
  CHECK_REJECTS("M has 3 columns, but must have 5", mode_product(Tensor<double>({4, 5}), Matrix<double>(2, 3), 1));
  CHECK_REJECTS("mode is 2", unfold(Tensor<double>({4, 5}), 2));
}

TEST_CASE("MTTKRP follows its definition for dense and sparse tensors, in the same bits at any thread count") {
  Random random(2);
  for (const Shape& shape : awkward_shapes) {
    Tensor<double> t = random_tensor(shape, random);
    t.values() = t.values().cwiseMax(0);
    const Tensor<double> stored = first_fastest_copy(t);
    const SparseTensor<double> sparse = sparse_copy(t);
    const Matrix<Index> indices = detail::all_indices(shape);
    detail::Factors factors;
    for (const Index size : shape) factors.push_back(random.normal_matrix(size, 3));
    for (Index mode = 0; mode < t.order(); ++mode) {
      CAPTURE(shape, mode);
      Matrix<double> expected = Matrix<double>::Zero(shape[mode], 3);
      for (Index e = 0; e < t.size(); ++e) {
        for (Index r = 0; r < 3; ++r) {
          double term = t.data()[e];
          for (Index other = 0; other < t.order(); ++other)
            term *= other == mode ? 1 : factors[other](indices(e, other), r);
          expected(indices(e, mode), r) += term;
        }
      }
      CHECK(max_difference(mttkrp(t, factors, mode), expected) < 1e-11);
      CHECK(max_difference(mttkrp(stored.view().reversed(), factors, mode), expected) < 1e-11);
      CHECK(max_difference(mttkrp(sparse, factors, mode), expected) < 1e-11);
      CHECK(mttkrp(t, factors, mode, {.threads = 1}) == mttkrp(t, factors, mode, {.threads = 3}));
    }
  }
  CHECK_REJECTS("factors[1] is 3 x 2, but must be 5 x 2",
                mttkrp(Tensor<double>({4, 5}), {Matrix<double>::Ones(4, 2), Matrix<double>::Ones(3, 2)}, 0));
}

TEST_CASE("A model's tensor is the weighted sum of its outer products") {
  const auto planted = planted_cp({.shape = {4, 3, 5}, .rank = 2, .weight_ratio = 3});
  const auto& [a, b, c] = std::tie(planted.factors[0], planted.factors[1], planted.factors[2]);
  const Tensor<double> t = reconstruct(CpModel<double>{planted.weights, planted.factors});
  CHECK(std::abs(t(3, 1, 2) - (3 * a(3, 0) * b(1, 0) * c(2, 0) + a(3, 1) * b(1, 1) * c(2, 1))) < 1e-14);
  CHECK(max_difference(t.values(), planted.tensor.values()) < 1e-14);
}

}  // namespace
}  // namespace latent
