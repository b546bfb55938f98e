#pragma once

#include <cstdint>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/products.hpp>
#include <memory>
#include <utility>

namespace latent::detail {

template <Rows View>
class ViewedMatrix final : public AnyMatrix {
 public:
  explicit ViewedMatrix(const MemoryRows<View>& source) : source_(source), x_(source_.view()) {}

  [[nodiscard]] Index rows() const override { return x_.rows(); }
  [[nodiscard]] Index cols() const override { return x_.cols(); }
  [[nodiscard]] bool is_float() const override { return std::same_as<typename View::Scalar, float>; }
  [[nodiscard]] RowVector<double> row(Index i) const override { return dense_row(x_, i); }

  void check(const Workers& workers, std::string_view name, Sign sign) const override {
    check_entries(workers, name, x_, sign);
  }

  [[nodiscard]] Matrix<double> times(const Workers& workers, const Matrix<double>& b) const override {
    return product(workers, x_, b);
  }

  [[nodiscard]] Matrix<double> transposed_times(const Workers& workers, const Matrix<double>& y) const override {
    return transposed_product(workers, x_, y);
  }

  [[nodiscard]] Vector<double> squared_distances(const Workers& workers,
                                                 const RowVector<double>& origin) const override {
    return detail::squared_distances(workers, x_, origin);
  }

  [[nodiscard]] double misfit(const Workers& workers, const Matrix<double>& w, const Matrix<double>& h) const override {
    if constexpr (SparseRows<View>) {
      // The zeros cannot be visited, so this expands the square.
      const Matrix<double> columns = h.transpose();
      return squared_norms(workers).sum() - 2 * inner_product(times(workers, columns), w) +
             inner_product(gram(workers, w), gram(workers, columns));
    } else {
      return workers.sum_blocks(rows(), product_block, [&](Range some) {
        Matrix<double> rest = rows_view(x_, some).template cast<double>();
        add_product(rest, -1, rows_view(w, some), h);
        return inner_product(rest, rest);
      });
    }
  }

 private:
  MemoryRows<View> source_;
  const View& x_;
};

template <Rows View>
std::unique_ptr<const AnyMatrix> viewed_matrix(const MemoryRows<View>& x) {
  return std::make_unique<const ViewedMatrix<View>>(x);
}

#ifdef LATENT_COMPILED
#define LATENT_INSTANTIATE_VIEWS(S)                                                                          \
  template std::unique_ptr<const AnyMatrix> viewed_matrix(const MemoryRows<DenseView<S, Eigen::RowMajor>>&); \
  template std::unique_ptr<const AnyMatrix> viewed_matrix(const MemoryRows<DenseView<S, Eigen::ColMajor>>&); \
  template std::unique_ptr<const AnyMatrix> viewed_matrix(const MemoryRows<SparseView<S, int>>&);            \
  template std::unique_ptr<const AnyMatrix> viewed_matrix(const MemoryRows<SparseView<S, std::int64_t>>&)
LATENT_INSTANTIATE_VIEWS(float);
LATENT_INSTANTIATE_VIEWS(double);
#undef LATENT_INSTANTIATE_VIEWS
#endif

}  // namespace latent::detail
