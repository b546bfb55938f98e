#pragma once

#include <algorithm>
#include <latent/core/detail/sliced_entries.hpp>
#include <latent/core/sparse_tensor.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <vector>

namespace latent::detail {

/// A dense tensor's memory as a matrix, as square as it can be, with one half of the modes on each side.
///
/// One GEMM contracts a whole half with its factors. What is left is small, and serves each mode of the other half, so
/// a sweep over all modes costs two GEMMs at any order (Phan, Tichavsky, Cichocki 2013).
template <Real S>
class Halves {
 public:
  explicit Halves(const TensorView<S>& t) : data_(t.data()), size_(t.size()), modes_(t.stored_modes()) {
    rows_ = t.shape()[modes_[0]];
    for (; cut_ + 1 < t.order(); ++cut_) {
      const Index more_rows = rows_ * t.shape()[modes_[cut_]];
      if (more_rows > size_ / rows_) break;
      rows_ = more_rows;
    }
  }

  /// Half 0 runs down the rows, and half 1 along the columns.
  [[nodiscard]] Modes modes(Index half) const {
    return half == 0 ? Modes(modes_).first(cut_) : Modes(modes_).subspan(cut_);
  }

  /// Contracts the other half: the result has a row for each index of this one.
  [[nodiscard]] Matrix<S> contract_to(const Workers& workers, Index half, const Factors& factors) const {
    const Strided<const S> stored{data_, rows_, size_ / rows_, size_ / rows_, 1};
    const Strided<const S> x = half == 0 ? stored : stored.transposed();
    const Modes others = modes(1 - half);
    const Index k = factors[0].cols();
    // Threads share out the longer side.
    if (x.rows >= x.cols) {
      const Matrix<S> y = khatri_rao<S>(factors, others);
      Matrix<S> result(x.rows, k);
      workers.for_blocks(x.rows, product_block, [&](Range rows) {
        gemm(strided<S>(result).corner(rows.begin, 0, rows.size(), k), {.overwrites = true},
             x.corner(rows.begin, 0, rows.size(), x.cols), strided<const S>(y));
      });
      return result;
    }
    // A long Khatri-Rao product is made a run at a time, and never leaves the cache.
    const Matrix<S> slow = khatri_rao<S>(factors, others.first(others.size() - 1));
    const Matrix<S> fast = khatri_rao<S>(factors, others.last(1));
    const auto add_run = [&](Range run, Matrix<S>& sum) {
      const Matrix<S> y = khatri_rao_rows(slow, fast, run);
      gemm(strided<S>(sum), {}, x.corner(0, run.begin, x.rows, run.size()), strided<const S>(y));
    };
    return summed_runs<S>(workers, x.cols, x.rows, k, add_run).template cast<S>();
  }

  /// Contracts the result of `contract_to` further, down to one mode of its half.
  [[nodiscard]] Matrix<double> finish(const Workers& workers, const Matrix<S>& partial, Index half,
                                      const Factors& factors, Index mode) const {
    const Modes own = modes(half);
    if (own.size() == 1) return partial.template cast<double>();
    const auto place = std::find(own.begin(), own.end(), mode);
    const Matrix<S> outer = khatri_rao<S>(factors, Modes(own.begin(), place));
    const Matrix<S> inner = khatri_rao<S>(factors, Modes(place + 1, own.end()));
    Matrix<S> result = Matrix<S>::Zero(partial.rows() / outer.rows() / inner.rows(), partial.cols());
    workers.for_blocks(result.rows(), divide_up(result.rows() << 16U, partial.size()),
                       [&](Range rows) { contract_around(partial, outer, inner, rows, result); });
    return result.template cast<double>();
  }

  [[nodiscard]] Matrix<double> mttkrp(const Workers& workers, const Factors& factors, Index mode) const {
    const Index half = std::ranges::count(modes(1), mode);
    return finish(workers, contract_to(workers, half, factors), half, factors, mode);
  }

 private:
  /// result(i, :) += sum over o and n of outer(o, :) partial(o, i, n, :) inner(n, :).
  static void contract_around(const Matrix<S>& partial, const Matrix<S>& outer, const Matrix<S>& inner, Range rows,
                              Matrix<S>& result) {
    const Index k = partial.cols();
    for (Index o = 0; o < outer.rows(); ++o) {
      const Matrix<S> others = latent::khatri_rao<S>(outer.row(o), inner);
      const S* term = &partial((o * result.rows() + rows.begin) * inner.rows(), 0);
      at_widest([&]<class Isa>() {
        for (Index i = rows.begin; i < rows.end; ++i) {
          for (Index n = 0; n < inner.rows(); ++n, term += k) add_products<Isa>(term, &others(n, 0), &result(i, 0), k);
        }
      });
    }
  }

  const S* data_;
  Index size_;
  std::vector<Index> modes_;
  Index cut_ = 1;
  Index rows_ = 1;
};

/// A sparse tensor, ready for products in one mode.
template <Real S>
class Slices {
 public:
  Slices(const SparseTensor<S>& t, Index mode)
      : mode_(mode), slicing_(t.indices(), t.values(), mode, t.shape()[mode], /*keep_places=*/false) {}

  [[nodiscard]] const SlicedEntries<S>& entries() const { return slicing_; }

  [[nodiscard]] Matrix<double> mttkrp(const Workers& workers, const Factors& factors) const {
    Matrix<double> result = Matrix<double>::Zero(slicing_.slices(), factors[0].cols());
    workers.for_blocks(result.rows(), divide_up(result.rows() << 13U, slicing_.values.size() + 1),
                       [&](Range rows) { add_slices(factors, rows, result); });
    return result;
  }

 private:
  void add_slices(const Factors& factors, Range rows, Matrix<double>& result) const {
    constexpr Index ahead = 4;
    constexpr Index cache_line = 8;
    const Vector<S>& values = slicing_.values;
    const Index last = slicing_.others.cols() - 1;
    const Index k = result.cols();
    const auto row = [&](Index e, Index m) { return row_of(factors[m < mode_ ? m : m + 1], slicing_.others(e, m)); };
    std::vector<double> term(k);
    at_widest([&]<class Isa>() {
      for (Index i = rows.begin; i < rows.end; ++i) {
        for (Index e = slicing_.starts[i]; e < slicing_.starts[i + 1]; ++e) {
          for (Index m = 0; m <= last && e + ahead < values.size(); ++m) {
            for (Index j = 0; j < k; j += cache_line) prefetch(row(e + ahead, m), j);
          }
          if (last == 0) {
            add_scaled<Isa>(double{values[e]}, row(e, 0), row_of(result, i), k);
            continue;
          }
          set_scaled<Isa>(double{values[e]}, row(e, 0), term.data(), k);
          for (Index m = 1; m < last; ++m) set_products<Isa>(term.data(), row(e, m), term.data(), k);
          add_products<Isa>(term.data(), row(e, last), row_of(result, i), k);
        }
      }
    });
  }

  Index mode_;
  SlicedEntries<S> slicing_;
};

template <Real To, Real From>
std::vector<Matrix<To>> cast_factors(const std::vector<Matrix<From>>& factors) {
  std::vector<Matrix<To>> cast;
  cast.reserve(factors.size());
  for (const Matrix<From>& factor : factors) cast.emplace_back(factor.template cast<To>());
  return cast;
}

}  // namespace latent::detail
