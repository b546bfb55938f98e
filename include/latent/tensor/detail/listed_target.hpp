#pragma once

#include <algorithm>
#include <latent/core/detail/quantile.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/tensor/detail/target.hpp>
#include <vector>

namespace latent::detail {

/// A tensor of which only the listed entries are known.
class ListedTarget : public SparseTarget<double> {
 public:
  ListedTarget(const Workers& call_workers, const SparseTensor<double>& t) : SparseTarget(call_workers, t) {
    observed_entries = static_cast<double>(t.values().size());
  }

  [[nodiscard]] Matrix<double> row_grams(const Factors& factors, Index mode) const override {
    const Index k = factors[0].cols();
    Matrix<double> grams = Matrix<double>::Zero(shape[mode], k * k);
    for_each_slice(factors, mode, [&](Index i, const Strided<const double>& design) {
      gemm<double>({row_of(grams, i), k, k, k, 1}, {}, design.transposed(), design, Part::all);
    });
    return grams;
  }

  [[nodiscard]] double squared_error(const Cp& model) const override {
    const SlicedEntries<double>& slicing = slices_[0].entries();
    const Matrix<double> loadings = scaled_columns(model.factors[0], model.weights);
    Vector<double> errors(shape[0]);
    for_each_slice(model.factors, 0, [&](Index i, const Strided<const double>& design) {
      errors[i] = sum_over(design.rows, [&](Index e) {
        return squared(slicing.values[slicing.starts[i] + e] - dot(&design(e, 0), row_of(loadings, i), design.cols));
      });
    });
    return errors.sum();
  }

  /// The top eigenvectors of the Gram matrix of one mode's unfolding, without its diagonal, which with few entries
  /// would drown the rest (Montanari, Sun 2018). Values are clipped, since a product of several factors has heavy
  /// tails.
  [[nodiscard]] Matrix<double> unfolding_directions(Index mode, Index count) const {
    const SlicedEntries<double>& slicing = slices_[mode].entries();
    const Vector<double> sizes = slicing.values.cwiseAbs();
    const double limit = quantile_of({sizes.begin(), sizes.end()}, 0.7);
    const Vector<double> values = slicing.values.cwiseMax(-limit).cwiseMin(limit);
    const DistinctRows fibres = distinct_rows(slicing.others.cast<Index>());
    const std::vector<int> columns(fibres.numbers.begin(), fibres.numbers.end());
    const SparseView<double> unfolding(slicing.slices(), fibres.rows.rows(), slicing.starts.data(), columns.data(),
                                       values.data());
    Vector<double> diagonal(slicing.slices());
    for (Index i = 0; i < diagonal.size(); ++i)
      diagonal[i] = values.segment(slicing.starts[i], slicing.entries(i).size()).squaredNorm();
    const auto apply = [&](const Matrix<double>& block) {
      return Matrix<double>(product(workers, unfolding, transposed_product(workers, unfolding, block)) -
                            diagonal.asDiagonal() * block);
    };

    return top_eigenpairs<double>(workers.quiet(), {slicing.slices(), apply}, std::min(count, slicing.slices()),
                                  {0.01, 20})
        .vectors;
  }

 private:
  /// Calls visit(slice, design), where each entry's row is the product of its rows in the other modes' factors.
  template <class Visit>
  void for_each_slice(const Factors& factors, Index mode, const Visit& visit) const {
    const SlicedEntries<double>& slicing = slices_[mode].entries();
    const Index k = factors[0].cols();
    const auto row = [&](Index e, Index m) { return row_of(factors[m < mode ? m : m + 1], slicing.others(e, m)); };
    workers.for_blocks(shape[mode], divide_up(shape[mode] << 12U, slicing.values.size()), [&](Range some) {
      Matrix<double> design;
      for (Index i = some.begin; i < some.end; ++i) {
        const Range entries = slicing.entries(i);
        if (design.rows() <= entries.size()) design.resize(2 * entries.size() + 1, k);
        at_widest([&]<class Isa>() {
          for (Index e = entries.begin; e < entries.end; ++e) {
            double* const own = row_of(design, e - entries.begin);
            for (Index m = 1; m < slicing.others.cols(); ++m)
              set_products<Isa>(m == 1 ? row(e, 0) : own, row(e, m), own, k);
          }
        });
        visit(i, strided<const double>(design).corner(0, 0, entries.size(), k));
      }
    });
  }
};

}  // namespace latent::detail
