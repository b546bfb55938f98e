#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/row_lists.hpp>
#include <string_view>

namespace latent::detail {

/// A matrix of zeros and ones, and perhaps of NaN where nothing was observed.
class BinaryRows {
 public:
  template <MatrixInput M>
  BinaryRows(std::string_view name, const M& x, bool allows_nan)
      : name_(name), cols_(x.cols()), allows_nan_(allows_nan) {
    check_not_empty(name, x);
    if constexpr (DenseInput<M>) {
      const auto& values = x.eval();
      for (Index r = 0; r < x.rows(); ++r, end_row()) {
        for (Index c = 0; c < cols_; ++c) take(c, static_cast<double>(values(r, c)));
      }
    } else {
      using Csr = Eigen::Ref<const Eigen::SparseMatrix<typename M::Scalar, Eigen::RowMajor, typename M::StorageIndex>>;
      const Csr values(x);
      for (Index r = 0; r < x.rows(); ++r, end_row()) {
        for (typename Csr::InnerIterator entry(values, r); entry; ++entry)
          take(entry.col(), static_cast<double>(entry.value()));
      }
    }
  }

  [[nodiscard]] Index rows() const { return ones.rows(); }
  [[nodiscard]] Index cols() const { return cols_; }

  RowLists ones;
  RowLists unobserved;

 private:
  void take(Index column, double value) {
    if (value == 1) {
      ones.add(column);
    } else if (std::isnan(value) && allows_nan_) {
      unobserved.add(column);
    } else if (value != 0) {
      reject(name_, "(", rows(), ", ", column, ") is ", value, ", but must be 0 or 1",
             allows_nan_ ? ", or NaN if it is unobserved" : "");
    }
  }

  void end_row() {
    ones.end_row();
    unobserved.end_row();
  }

  std::string_view name_;
  Index cols_;
  bool allows_nan_;
};

}  // namespace latent::detail
