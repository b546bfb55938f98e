#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <latent/core/checks.hpp>
#include <latent/core/entrywise.hpp>
#include <latent/core/hints.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace latent {

template <class T>
concept DenseRowSource = RowSource<T> && !SparseRows<typename T::Chunk>;

/// What a method for dense rows accepts.
template <class T>
concept DenseData = DenseInput<T> || DenseRowSource<T>;

/// What a method that holds all rows in memory accepts.
template <class T>
concept LocalDenseData = DenseData<T> && !Shared<T>;

namespace detail {

/// A few consecutive rows of the data, less the origin.
struct RowBlock {
  /// d x rows. With each row as a column, work on one coordinate or one component is vector code whatever d is.
  Matrix<double> x = {};
  RowVector<double> weights = {};
  Index first = 0;
};

/// Weighted dense rows, read in blocks that stay in cache. It hides their scalar, order and source, so that an
/// algorithm compiles once. The data must outlive it.
class RowPasses {
 public:
  using Add = std::function<void(const RowBlock&, Matrix<double>& sum)>;

  /// Empty weights are all 1.
  template <DenseData Data>
  RowPasses(const Workers& workers, const Data& x, const Vector<double>& weights = {})
      : workers_(&workers),
        team_(&team_of(x)),
        state_(std::make_shared<State>()),
        rows_(x.rows()),
        place_(*team_, rows_),
        origin_(RowVector<double>::Zero(x.cols())) {
    attach(source_of(x));
    require(weights.size() == 0 || weights.size() == rows_, "there are ", weights.size(),
            " weights, but must be one for each of the ", rows_, " rows");
    check_entries(workers, "weights", weights, Sign::nonnegative);
    state_->weights = weights;
    let_allocator_keep_blocks();
    Matrix<double> totals{{weights.size() == 0 ? static_cast<double>(rows_) : weights.sum(),
                           static_cast<double>(weights.size() == 0 ? rows_ : count_above(weights, 0))}};
    team_->sum(totals);
    total_weight_ = totals(0, 0);
    used_rows_ = static_cast<Index>(totals(0, 1));
  }

  [[nodiscard]] const Workers& workers() const { return *workers_; }
  [[nodiscard]] const Team& team() const { return *team_; }
  /// This process's. Blocks number them from 0.
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] Index cols() const { return origin_.size(); }
  /// Those of positive weight, in the whole team.
  [[nodiscard]] Index used_rows() const { return used_rows_; }
  [[nodiscard]] double total_weight() const { return total_weight_; }
  /// How many independent observations the rows stand for: weights are counts, unless they are too small for that.
  [[nodiscard]] double sample_size() const { return std::max(total_weight_, static_cast<double>(used_rows_)); }
  [[nodiscard]] Index passes() const { return state_->passes; }
  [[nodiscard]] const RowVector<double>& origin() const { return origin_; }

  void set_origin(RowVector<double> origin) { origin_ = std::move(origin); }

  /// The same rows, for another call's threads.
  [[nodiscard]] RowPasses on(const Workers& workers) const {
    RowPasses same = *this;
    same.workers_ = &workers;
    return same;
  }

  /// One pass: what `add` adds to a matrix of this shape for each block, over the total weight.
  Matrix<double> mean(Index height, Index width, const Add& add) const {
    // An odd multiple of 32, since rows a power of two apart would crowd into a few sets of the cache.
    const Index block = 32 * std::min<Index>(((Index{1} << 9) / cols()) | 1, 7);
    // Each part of a chunk has a sum of its own, so large sums get few parts, and none is very short.
    const Index parts = std::clamp<Index>((Index{1} << 19) / (height * width + 1), 2, 64);
    Matrix<double> total = Matrix<double>::Zero(height, width);
    state_->for_each_chunk([&](Index count, Index first, const Load& load) {
      if (count == 0) return;
      const Index part_size = block * std::max<Index>(3, divide_up(count, block * parts));
      total += workers_->sum_blocks(count, part_size, [&](Range part) {
        Matrix<double> sum = Matrix<double>::Zero(height, width);
        RowBlock rows;
        for (Index begin = part.begin; begin < part.end; begin += block) {
          const Index size = std::min(block, part.end - begin);
          rows.first = first + begin;
          rows.weights.setOnes(size);
          if (state_->weights.size() > 0) std::copy_n(&state_->weights[rows.first], size, rows.weights.data());
          rows.x.resize(cols(), size);
          load(begin, origin_, rows.x);
          if (state_->weights.size() > 0) clear_unused(rows);
          add(rows, sum);
        }
        return sum;
      });
    });
    ++state_->passes;
    team_->sum(total);
    total /= total_weight_;
    return total;
  }

  void for_each(const std::function<void(const RowBlock&)>& visit) const {
    mean(0, 0, [&](const RowBlock& block, Matrix<double>&) { visit(block); });
  }

  /// One pass over this process's rows, on this thread, in batches of `size` and a last one that may be shorter. The
  /// batches hold rows as rows, without weights.
  void for_each_batch(Index size, const std::function<void(Matrix<double>&)>& visit) const {
    Matrix<double> batch;
    Matrix<double> block;
    Index filled = 0;
    state_->for_each_chunk([&](Index count, Index first, const Load& load) {
      for (Index begin = 0; begin < count; begin += block.cols()) {
        if (filled == 0) batch.resize(std::min(size, rows_ - first - begin), cols());
        block.resize(cols(), std::min({Index{32}, count - begin, batch.rows() - filled}));
        load(begin, origin_, block);
        batch.middleRows(filled, block.cols()) = block.transpose();
        filled = (filled + block.cols()) % batch.rows();
        if (filled == 0) visit(batch);
      }
    });
    ++state_->passes;
  }

  /// Rejects NaN and infinity, in a pass of its own.
  void check_finite() const {
    for_each(
        [](const RowBlock& block) { check_block("X", Matrix<double>(block.x.transpose()), Sign::any, block.first); });
  }

  /// Checks the data, moves the origin to its mean, and returns each column's variance: exactly 0 if it is constant.
  RowVector<double> centre() {
    check_not_empty("X", *this);
    require(total_weight_ > 0 && std::isfinite(total_weight_), "the weights sum to ", total_weight_,
            ", but must have a positive, finite sum");
    const auto add_powers = [](const RowBlock& block, Matrix<double>& sum) {
      for (Index j = 0; j < block.x.rows(); ++j) {
        sum(0, j) += block.x.row(j).dot(block.weights);
        if (sum.rows() > 1) sum(1, j) += block.x.row(j).cwiseAbs2().dot(block.weights);
      }
    };
    const RowVector<double> rough_mean = mean(1, cols(), add_powers);
    if (!all_finite(rough_mean)) check_finite();
    origin_ += rough_mean;
    const Matrix<double> powers = mean(2, cols(), add_powers);
    RowVector<double> variances(cols());
    for (Index j = 0; j < cols(); ++j) {
      origin_[j] += powers(0, j);
      const double square = powers(1, j);
      const double variance = square - squared(powers(0, j));
      variances[j] = variance > 1e-6 * square ? variance : 0;
      require(std::isfinite(variance) && (variances[j] == 0 || (1e-120 < square && square < 1e120)),
              "a column of X has a deviation that is not between 1e-60 and 1e60, but must be; change its units");
    }
    return variances;
  }

 private:
  /// Fills a block's columns from a chunk's row `begin` on, less the origin.
  using Load = std::function<void(Index begin, const RowVector<double>& origin, Matrix<double>& block)>;
  using VisitChunk = std::function<void(Index rows, Index first, const Load&)>;

  struct State {
    std::function<void(const VisitChunk&)> for_each_chunk;
    Vector<double> weights;
    Index passes = 0;
  };

  template <class Chunk>
  static void load_block(const Chunk& chunk, Index begin, const RowVector<double>& origin, Matrix<double>& block) {
    // In strips, so that transposing reads only a few rows at a time.
    constexpr Index strip = 8;
    const Index down = chunk.rowStride();
    for (Index left = 0; left < block.cols(); left += strip) {
      const Index count = std::min(strip, block.cols() - left);
      for (Index j = 0; j < block.rows(); ++j) {
        const auto* const from = chunk.data() + (begin + left) * down + j * chunk.colStride();
        double* const to = &block(j, left);
        const double shift = origin[j];
        prefetch(from, (4 * strip + j % strip) * down);
        if (count == strip) {
          LATENT_UNROLL for (Index i = 0; i < strip; ++i) to[i] = from[i * down] - shift;
        } else {
          for (Index i = 0; i < count; ++i) to[i] = from[i * down] - shift;
        }
      }
    }
  }

  /// The powers of a row of weight 0 could overflow, and leave NaN in a sum. What is not finite stays, to be refused.
  static void clear_unused(RowBlock& block) {
    for (Index i = 0; i < block.x.cols(); ++i) {
      for (Index j = 0; j < block.x.rows() && block.weights[i] == 0; ++j) {
        if (std::isfinite(block.x(j, i))) block.x(j, i) = 0;
      }
    }
  }

  /// Until a large allocation has been freed, glibc hands each block's temporaries back to the system and faults them
  /// in again, which can triple the time of a pass.
  static void let_allocator_keep_blocks() {
    void* volatile untouched = std::malloc(std::size_t{1} << 23U);
    std::free(untouched);
  }

  template <DenseRowSource Source>
  void attach(const std::shared_ptr<const Source>& source) {
    state_->for_each_chunk = [source](const VisitChunk& visit) {
      source->for_each_chunk([&](const typename Source::Chunk& chunk, Index first) {
        visit(chunk.rows(), first, [&](Index begin, const RowVector<double>& origin, Matrix<double>& block) {
          load_block(chunk, begin, origin, block);
        });
      });
    };
  }

  const Workers* workers_;
  const Team* team_;
  std::shared_ptr<State> state_;
  Index rows_;
  Place place_;
  Index used_rows_ = 0;
  double total_weight_ = 0;
  RowVector<double> origin_;
};

}  // namespace detail
}  // namespace latent
