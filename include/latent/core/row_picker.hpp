#pragma once

#include <algorithm>
#include <functional>
#include <latent/core/pick_rows.hpp>
#include <latent/core/row_passes.hpp>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

namespace latent::detail {

/// Reads chosen rows of dense data, as (row - origin) / unit in double. Like `RowPasses` it hides the source's type,
/// but it skips the rows that are not asked for, and keeps rows as rows. The data must outlive it.
class RowPicker {
 public:
  /// Gets some of the rows, the place of the first in the list that was asked for, and a sum to add to.
  using Add = std::function<void(Matrix<double>& rows, Index place, Matrix<double>& sum)>;

  template <DenseData Data>
  RowPicker(const Workers& workers, const Data& x)
      : origin(RowVector<double>::Zero(x.cols())),
        workers_(workers),
        team_(team_of(x)),
        rows_(x.rows()),
        place_(team_, rows_) {
    attach(source_of(x));
  }

  [[nodiscard]] const Workers& workers() const { return workers_; }
  [[nodiscard]] const Team& team() const { return team_; }
  /// This process's. Lists number them from 0.
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] Index cols() const { return origin.size(); }
  [[nodiscard]] Index passes() const { return passes_; }

  /// One pass over an ascending list of rows: what `add` adds to a matrix of this shape, in the whole team.
  [[nodiscard]] Matrix<double> sum(std::span<const Index> picked, Index height, Index width, const Add& add) const {
    // Large sums want deep blocks and few parts; otherwise a block should stay in cache.
    const Index block = height * width > 1 << 16 ? 256 : std::clamp<Index>((Index{1} << 15) / cols(), 12, 256);
    const Index parts = std::clamp<Index>((Index{1} << 22) / (height * width + 1), 2, 64);
    Matrix<double> total = Matrix<double>::Zero(height, width);
    for_each_chunk_([&](Range chunk, const Load& load) {
      const Index first = std::lower_bound(picked.begin(), picked.end(), chunk.begin) - picked.begin();
      const Index count = std::lower_bound(picked.begin(), picked.end(), chunk.end) - picked.begin() - first;
      if (count == 0) return;
      total += workers_.sum_blocks(count, block * divide_up(count, block * parts), [&](Range part) {
        Matrix<double> partial = Matrix<double>::Zero(height, width);
        Matrix<double> rows;
        for (Index place = first + part.begin; place < first + part.end; place += block) {
          rows.resize(std::min(block, first + part.end - place), cols());
          load(&picked[place], *this, rows);
          add(rows, place, partial);
        }
        return partial;
      });
    });
    ++passes_;
    team_.sum(total);
    return total;
  }

  /// The rows of `width` numbers that `transform` makes of the picked rows.
  [[nodiscard]] Matrix<double> map(std::span<const Index> picked, Index width,
                                   const std::function<Matrix<double>(Matrix<double>&, Index place)>& transform) const {
    Matrix<double> all(std::ssize(picked), width);
    std::ignore = sum(picked, 0, 0, [&](Matrix<double>& rows, Index place, Matrix<double>&) {
      const Index count = rows.rows();
      all.middleRows(place, count) = transform(rows, place);
    });
    return all;
  }

  RowVector<double> origin;
  double unit = 1;

 private:
  using Load = std::function<void(const Index* picked, const RowPicker& frame, Matrix<double>& rows)>;
  using VisitChunk = std::function<void(Range, const Load&)>;

  template <DenseRowSource Source>
  void attach(const std::shared_ptr<const Source>& source) {
    for_each_chunk_ = [source](const VisitChunk& visit) {
      source->for_each_chunk([&](const typename Source::Chunk& chunk, Index first) {
        visit({first, first + chunk.rows()}, [&](const Index* picked, const RowPicker& frame, Matrix<double>& rows) {
          for (Index i = 0; i < rows.rows(); ++i) {
            rows.row(i) = (chunk.row(picked[i] - first).template cast<double>() - frame.origin) * (1 / frame.unit);
          }
        });
      });
    };
  }

  const Workers& workers_;
  const Team& team_;
  Index rows_;
  Place place_;
  std::function<void(const VisitChunk&)> for_each_chunk_;
  mutable Index passes_ = 0;
};

}  // namespace latent::detail
