#pragma once

#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
#include <memory>
#include <string_view>

namespace latent::detail {

/// A matrix in memory, dense or sparse, known by what can be done with it, so that an algorithm compiles once.
class AnyMatrix {
 public:
  AnyMatrix() = default;
  AnyMatrix(const AnyMatrix&) = delete;
  AnyMatrix& operator=(const AnyMatrix&) = delete;
  virtual ~AnyMatrix() = default;

  [[nodiscard]] virtual Index rows() const = 0;
  [[nodiscard]] virtual Index cols() const = 0;
  [[nodiscard]] virtual bool is_float() const = 0;
  [[nodiscard]] virtual RowVector<double> row(Index i) const = 0;
  virtual void check(const Workers& workers, std::string_view name, Sign sign) const = 0;
  /// X B.
  [[nodiscard]] virtual Matrix<double> times(const Workers& workers, const Matrix<double>& b) const = 0;
  /// X' Y.
  [[nodiscard]] virtual Matrix<double> transposed_times(const Workers& workers, const Matrix<double>& y) const = 0;
  /// |x_i - origin|^2 for every row.
  [[nodiscard]] virtual Vector<double> squared_distances(const Workers& workers,
                                                         const RowVector<double>& origin) const = 0;
  /// |X - W H|^2.
  [[nodiscard]] virtual double misfit(const Workers& workers, const Matrix<double>& w,
                                      const Matrix<double>& h) const = 0;

  [[nodiscard]] Vector<double> squared_norms(const Workers& workers) const {
    return squared_distances(workers, RowVector<double>::Zero(cols()));
  }
};

/// For dense views of either order, and sparse ones with `int` or `std::int64_t` indices.
template <Rows View>
std::unique_ptr<const AnyMatrix> viewed_matrix(const MemoryRows<View>& x);

/// Reads in place what `rows_of` does, and then `x` must outlive the result.
template <MatrixInput M>
std::unique_ptr<const AnyMatrix> any_matrix(const M& x) {
  using View = ChunkOf<M>;
  using S = ScalarOf<M>;
  if constexpr (DenseInput<M> || std::same_as<View, SparseView<S>> || std::same_as<View, SparseView<S, std::int64_t>>) {
    return viewed_matrix(rows_of(x));
  } else {
    struct Narrowed {
      explicit Narrowed(const M& wide) : source(rows_of(wide)), rows(source.view()) {}

      MemoryRows<View> source;
      NarrowRows<S> rows;
    };
    const auto kept = std::make_shared<const Narrowed>(x);
    return viewed_matrix(MemoryRows(kept->rows.view(), kept));
  }
}

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/any_matrix-inl.hpp>
#endif
