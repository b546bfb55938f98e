#include <array>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/core/row_source.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

static_assert(RowSource<MemoryRows<DenseView<float>>> && !SparseRowSource<MemoryRows<DenseView<float>>>);
static_assert(SparseRowSource<MemoryRows<SparseView<double, Index>>>);
static_assert(!MatrixInput<std::vector<double>> && !RowSource<Matrix<double>>);

TEST_CASE("Dense data of either order is viewed in place, and expressions are evaluated") {
  const Matrix<double> x = Random(1).normal_matrix(6, 5);
  const Eigen::MatrixXd by_columns = x;
  CHECK(rows_of(x).view().data() == x.data());
  CHECK(rows_of(by_columns).view().data() == by_columns.data());
  CHECK(rows_of(static_cast<const Eigen::MatrixBase<Matrix<double>>&>(x)).view().data() == x.data());
  CHECK(rows_of(Matrix<double>::Map(x.data(), 3, 10)).view().data() == x.data());
  CHECK(rows_of(x.block(1, 2, 4, 3)).view().data() == &x(1, 2));
  CHECK(max_difference(rows_of(by_columns.block(1, 2, 4, 3)).view(), x.block(1, 2, 4, 3)) == 0);
  CHECK(max_difference(rows_of(x.col(2)).view(), x.col(2)) == 0);
  CHECK(max_difference(rows_of(by_columns.row(2)).view(), x.row(2)) == 0);
  CHECK(max_difference(rows_of(2 * x.array()).view(), 2 * x) == 0);
  CHECK(rows_of(Eigen::MatrixXi::Constant(2, 2, 7)).view()(1, 1) == 7.0);
}

TEST_CASE("Compressed CSR of either width is viewed in place, and other sparse data is converted") {
  const Matrix<double> x = Random(2).normal_matrix(6, 5).cwiseMax(0);
  const SparseMatrix<double> narrow = x.sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor, Index> wide = narrow;
  CHECK(rows_of(narrow).view().row(0).values == narrow.valuePtr());
  CHECK(rows_of(wide).view().row(0).values == wide.valuePtr());

  const auto matches = [&](const auto& source, const Matrix<double>& expected) {
    Matrix<double> dense = Matrix<double>::Zero(source.rows(), source.cols());
    for (Index i = 0; i < source.rows(); ++i) {
      const auto entries = source.view().row(i);
      for (Index e = 0; e < entries.size; ++e) dense(i, entries.columns[e]) = entries.values[e];
    }
    return max_difference(dense, expected) == 0;
  };
  SparseMatrix<double> uncompressed = narrow;
  uncompressed.reserve(Eigen::VectorXi::Constant(6, 3));
  CHECK(matches(rows_of(uncompressed), x));
  CHECK(matches(rows_of(Eigen::SparseMatrix<double>(narrow)), x));
  CHECK(matches(rows_of(narrow.middleRows(2, 3)), x.middleRows(2, 3)));
  CHECK(matches(rows_of(narrow.row(4)), x.row(4)));
  CHECK(matches(rows_of(narrow.leftCols(3)), x.leftCols(3)));
  CHECK(matches(rows_of(narrow.transpose()), x.transpose()));
  CHECK(matches(sparse_rows_of(x), x));
}

TEST_CASE("Chunks cover the rows in order") {
  const Eigen::MatrixXd x = Random(3).normal_matrix(2 * rows_per_chunk + 5, 2);
  Index next = 0;
  rows_of(x).for_each_chunk([&](const auto& chunk, Index first) {
    CHECK(first == next);
    CHECK(max_difference(chunk, x.middleRows(first, chunk.rows())) == 0);
    next += chunk.rows();
  });
  CHECK(next == x.rows());
}

TEST_CASE("A bad entry is named") {
  const Workers workers;
  Matrix<double> x = Matrix<double>::Ones(600, 3);
  x(400, 1) = -2;
  CHECK_NOTHROW(detail::check_entries(workers, "X", x, detail::Sign::any));
  CHECK_REJECTS("X(400, 1) is -2", detail::check_entries(workers, "X", x, detail::Sign::nonnegative));
  x(300, 2) = std::numeric_limits<double>::infinity();
  CHECK_REJECTS("X(300, 2) is inf", detail::check_entries(workers, "X", x, detail::Sign::any));

  const std::array starts{0, 2};
  const std::array descending{2, 1};
  const std::array values{1.0, 1.0};
  const SparseView unsorted(1, 3, starts.data(), descending.data(), values.data());
  CHECK_REJECTS("must ascend", detail::check_entries(workers, "X", unsorted, detail::Sign::any));
}

}  // namespace
}  // namespace latent
