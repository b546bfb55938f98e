#pragma once

#include <algorithm>
#include <functional>
#include <latent/core/detail/dense_source.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

namespace latent::detail {

/// A few consecutive rows of the data.
struct RowBlock {
  /// d x rows. With each row as a column, work on one coordinate or one component is vector code whatever d is.
  Matrix<double> x = {};
  RowVector<double> weights = {};
  Index first = 0;
};

/// Reads a dense source in passes, as (row - origin) / unit in double, in blocks that stay in cache. Sums are over the
/// whole team, and do not depend on the number of threads.
class DenseReader {
 public:
  using AddBlock = std::function<void(const RowBlock&, Matrix<double>& sum)>;
  /// Gets some of the rows, the place of the first in the list that was asked for, and a sum to add to.
  using AddPicked = std::function<void(Matrix<double>& rows, Index place, Matrix<double>& sum)>;

  /// Empty weights are all 1.
  LATENT_LINKED DenseReader(const Workers& workers, DenseSource source, const Vector<double>& weights = {});

  template <DenseData Data>
  DenseReader(const Workers& workers, const Data& x, const Vector<double>& weights = {})
      : DenseReader(workers, DenseSource(x), weights) {}

  [[nodiscard]] const Workers& workers() const { return *workers_; }
  [[nodiscard]] const Team& team() const { return shared_->source.team(); }
  /// This process's. Blocks and lists number them from 0.
  [[nodiscard]] Index rows() const { return shared_->source.rows(); }
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] Index cols() const { return origin_.size(); }
  /// Those of positive weight, in the whole team.
  [[nodiscard]] Index used_rows() const { return used_rows_; }
  [[nodiscard]] double total_weight() const { return total_weight_; }
  /// How many independent observations the rows stand for: weights are counts, unless they are too small for that.
  [[nodiscard]] double sample_size() const { return std::max(total_weight_, static_cast<double>(used_rows_)); }
  [[nodiscard]] Index passes() const { return shared_->passes; }
  [[nodiscard]] const RowVector<double>& origin() const { return origin_; }
  [[nodiscard]] double unit() const { return unit_; }

  void set_origin(RowVector<double> origin) { origin_ = std::move(origin); }
  void set_unit(double unit) { unit_ = unit; }

  /// The same rows, for another call's threads.
  [[nodiscard]] DenseReader on(const Workers& workers) const {
    DenseReader same = *this;
    same.workers_ = &workers;
    return same;
  }

  /// One pass: what `add` adds to a matrix of this shape for each block, over the total weight.
  LATENT_LINKED Matrix<double> mean(Index height, Index width, const AddBlock& add) const;

  void for_each(const std::function<void(const RowBlock&)>& visit) const {
    mean(0, 0, [&](const RowBlock& block, Matrix<double>&) { visit(block); });
  }

  /// One pass over an ascending list of rows, as rows and without weights: what `add` adds to a matrix of this shape.
  [[nodiscard]] LATENT_LINKED Matrix<double> sum(std::span<const Index> picked, Index height, Index width,
                                                 const AddPicked& add) const;

  /// The rows of `width` numbers that `transform` makes of the picked rows.
  [[nodiscard]] LATENT_LINKED Matrix<double> map(
      std::span<const Index> picked, Index width,
      const std::function<Matrix<double>(Matrix<double>&, Index place)>& transform) const;

  /// One pass over this process's rows, on this thread, in batches of `size` and a last one that may be shorter. The
  /// batches hold rows as rows, without weights.
  LATENT_LINKED void for_each_batch(Index size, const std::function<void(Matrix<double>&)>& visit) const;

  /// Rejects NaN and infinity, in a pass of its own.
  LATENT_LINKED void check_finite() const;

  /// Checks the data, moves the origin to its mean, and returns each column's variance: exactly 0 if it is constant.
  LATENT_LINKED RowVector<double> centre();

 private:
  struct Shared {
    Shared(DenseSource rows, Vector<double> row_weights) : source(std::move(rows)), weights(std::move(row_weights)) {}

    DenseSource source;
    Vector<double> weights;
    Index passes = 0;
    /// Those that no thread is using.
    std::list<SpareMatrices> spares;
    std::mutex spares_mutex;
  };

  using Chunk = DenseSource::Chunk;
  /// Adds to `sum` what comes of some of a chunk's rows.
  using AddPart = std::function<void(Range, Matrix<double>& sum)>;

  /// total += the sums of parts of [0, count), each of whole blocks.
  LATENT_LINKED void add_parts(Index count, Index block, Index most_parts, Index least_blocks, const AddPart& add,
                               Matrix<double>& total) const;
  LATENT_LINKED void load_row(const Chunk& chunk, Index row, double* to) const;
  LATENT_LINKED void load_as_columns(const Chunk& chunk, Index first_row, Matrix<double>& block) const;

  const Workers* workers_;
  std::shared_ptr<Shared> shared_;
  Place place_;
  Index used_rows_ = 0;
  double total_weight_ = 0;
  RowVector<double> origin_;
  double unit_ = 1;
};

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/dense_reader-inl.hpp>
#endif
