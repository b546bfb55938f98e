#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/entrywise.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/kernels/transpose.hpp>
#include <tuple>
#include <utility>
#include <variant>

namespace latent::detail {

inline Index rows_in_chunk(const DenseSource::Chunk& chunk) {
  return std::visit([](const auto& x) { return x.rows; }, chunk);
}

/// The powers of a row of weight 0 could overflow, and leave NaN in a sum. What is not finite stays, to be refused.
inline void clear_unused(RowBlock& block) {
  for (Index i = 0; i < block.x.cols(); ++i) {
    for (Index j = 0; j < block.x.rows() && block.weights[i] == 0; ++j) {
      if (std::isfinite(block.x(j, i))) block.x(j, i) = 0;
    }
  }
}

/// to = (from - shift) scale, where `from` is a row or a column.
template <Real S>
void load_line(const S* from, Index step, const double* shifts, double scale, double* to, Index size) {
  if constexpr (std::same_as<S, double>) {
    const auto moved = [scale](const auto& x, const auto& shift) LATENT_INLINE { return (x - shift) * scale; };
    if (step == 1) return set_row(to, size, moved, from, shifts);
  }
  for (Index j = 0; j < size; ++j) to[j] = (from[j * step] - shifts[j]) * scale;
}

LATENT_LINKED DenseReader::DenseReader(const Workers& workers, DenseSource source, const Vector<double>& weights)
    : workers_(&workers),
      shared_(std::make_shared<Shared>(std::move(source), weights)),
      place_(team(), rows()),
      origin_(RowVector<double>::Zero(shared_->source.cols())) {
  require(weights.size() == 0 || weights.size() == rows(), "there are ", weights.size(),
          " weights, but must be one for each of the ", rows(), " rows");
  check_entries(workers, "weights", weights, Sign::nonnegative);
  std::array totals{weights.size() == 0 ? static_cast<double>(rows()) : weights.sum(),
                    static_cast<double>(weights.size() == 0 ? rows() : count_above(weights, 0))};
  team().sum(totals);
  total_weight_ = totals[0];
  used_rows_ = static_cast<Index>(totals[1]);
}

LATENT_LINKED void DenseReader::load_row(const Chunk& chunk, Index row, double* to) const {
  std::visit([&](const auto& x) { load_line(&x(row, 0), x.col_step, origin_.data(), 1 / unit_, to, x.cols); }, chunk);
}

LATENT_LINKED void DenseReader::load_as_columns(const Chunk& chunk, Index first_row, Matrix<double>& block) const {
  std::visit(
      [&](const auto& x) {
        set_moved_transpose(x.corner(first_row, 0, block.cols(), x.cols), origin_.data(), 1 / unit_, block.data());
      },
      chunk);
}

LATENT_LINKED void DenseReader::add_parts(Index count, Index block, Index most_parts, Index least_blocks,
                                          const AddPart& add, Matrix<double>& total) const {
  if (count == 0) return;
  const Index part_size =
      block * std::max(least_blocks, divide_up(count, block * std::clamp<Index>(most_parts, 2, 64)));
  Matrix<double> sums(divide_up(count, part_size), total.size());
  workers_->for_blocks(count, part_size, [&](Range part) {
    std::list<SpareMatrices> mine;
    if (const std::scoped_lock lock(shared_->spares_mutex); !shared_->spares.empty())
      mine.splice(mine.end(), shared_->spares, shared_->spares.begin());
    const SpareMatrices::Use use(mine.empty() ? mine.emplace_back() : mine.front());
    Matrix<double> sum = scratch_matrix(total.rows(), total.cols());
    add(part, sum.setZero());
    std::copy_n(sum.data(), sum.size(), row_of(sums, part.begin / part_size));
    recycle(sum);
    const std::scoped_lock lock(shared_->spares_mutex);
    shared_->spares.splice(shared_->spares.begin(), mine);
  });
  for (Index part = 1; part < sums.rows(); ++part) add_scaled(1.0, row_of(sums, part), sums.data(), total.size());
  add_scaled(1.0, sums.data(), total.data(), total.size());
}

LATENT_LINKED Matrix<double> DenseReader::mean(Index height, Index width, const AddBlock& add) const {
  // An odd multiple of 32, since rows a power of two apart would crowd into a few sets of the cache.
  const Index block = 32 * std::min<Index>(((Index{1} << 9) / cols()) | 1, 7);
  const Vector<double>& weights = shared_->weights;
  Matrix<double> total = Matrix<double>::Zero(height, width);
  shared_->source.for_each_chunk([&](const Chunk& chunk, Index first) {
    const auto add_part = [&](Range part, Matrix<double>& sum) {
      RowBlock rows;
      for (Index begin = part.begin; begin < part.end; begin += block) {
        const Index size = std::min(block, part.end - begin);
        rows.first = first + begin;
        rows.weights.setOnes(size);
        if (weights.size() > 0) std::copy_n(&weights[rows.first], size, rows.weights.data());
        rows.x = scratch_matrix(cols(), size);
        load_as_columns(chunk, begin, rows.x);
        if (weights.size() > 0) clear_unused(rows);
        add(rows, sum);
        recycle(rows.x);
      }
    };
    // Each part has a sum of its own, so large sums get few parts, and none is very short.
    add_parts(rows_in_chunk(chunk), block, (Index{1} << 19) / (height * width + 1), 3, add_part, total);
  });
  ++shared_->passes;
  team().sum(total);
  total /= total_weight_;
  return total;
}

LATENT_LINKED Matrix<double> DenseReader::sum(std::span<const Index> picked, Index height, Index width,
                                              const AddPicked& add) const {
  // Large sums want deep blocks and few parts; otherwise a block should stay in cache.
  const Index block = height * width > 1 << 16 ? 256 : std::clamp<Index>((Index{1} << 15) / cols(), 12, 256);
  const auto place_of = [&](Index row) -> Index {
    return std::lower_bound(picked.begin(), picked.end(), row) - picked.begin();
  };
  Matrix<double> total = Matrix<double>::Zero(height, width);
  shared_->source.for_each_chunk([&](const Chunk& chunk, Index first_row) {
    const Index first = place_of(first_row);
    const auto add_part = [&](Range part, Matrix<double>& partial) {
      for (Index place = first + part.begin; place < first + part.end; place += block) {
        Matrix<double> rows = scratch_matrix(std::min(block, first + part.end - place), cols());
        for (Index i = 0; i < rows.rows(); ++i) load_row(chunk, picked[place + i] - first_row, row_of(rows, i));
        add(rows, place, partial);
        recycle(rows);
      }
    };
    add_parts(place_of(first_row + rows_in_chunk(chunk)) - first, block, (Index{1} << 22) / (height * width + 1), 1,
              add_part, total);
  });
  ++shared_->passes;
  team().sum(total);
  return total;
}

LATENT_LINKED Matrix<double> DenseReader::map(
    std::span<const Index> picked, Index width,
    const std::function<Matrix<double>(Matrix<double>&, Index place)>& transform) const {
  Matrix<double> all(std::ssize(picked), width);
  std::ignore = sum(picked, 0, 0, [&](Matrix<double>& rows, Index place, Matrix<double>&) {
    const Matrix<double> part = transform(rows, place);
    std::copy_n(part.data(), part.size(), row_of(all, place));
  });
  return all;
}

LATENT_LINKED void DenseReader::for_each_batch(Index size, const std::function<void(Matrix<double>&)>& visit) const {
  Matrix<double> batch;
  Index filled = 0;
  shared_->source.for_each_chunk([&](const Chunk& chunk, Index first) {
    for (Index i = 0, count = rows_in_chunk(chunk); i < count; ++i) {
      if (filled == 0) batch.resize(std::min(size, rows() - first - i), cols());
      load_row(chunk, i, row_of(batch, filled));
      filled = (filled + 1) % batch.rows();
      if (filled == 0) visit(batch);
    }
  });
  ++shared_->passes;
}

LATENT_LINKED void DenseReader::check_finite() const {
  for_each([](const RowBlock& block) { check_block("X", block.x.transpose(), Sign::any, block.first); });
}

LATENT_LINKED RowVector<double> DenseReader::centre() {
  check_not_empty("X", *this);
  require(total_weight_ > 0 && std::isfinite(total_weight_), "the weights sum to ", total_weight_,
          ", but must have a positive, finite sum");
  const auto add_powers = [](const RowBlock& block, Matrix<double>& sum) {
    const auto weighted_square = [](const auto& x, const auto& weight) LATENT_INLINE { return square(x) * weight; };
    for (Index j = 0; j < block.x.rows(); ++j) {
      const double* const x = row_of(block.x, j);
      sum(0, j) += dot(x, block.weights.data(), block.x.cols());
      if (sum.rows() > 1) sum(1, j) += sum_along(block.x.cols(), weighted_square, x, block.weights.data());
    }
  };
  const RowVector<double> rough_mean = mean(1, cols(), add_powers);
  if (!all_finite(rough_mean)) check_finite();
  add_scaled(unit_, rough_mean.data(), origin_.data(), cols());
  const Matrix<double> powers = mean(2, cols(), add_powers);
  RowVector<double> variances(cols());
  for (Index j = 0; j < cols(); ++j) {
    origin_[j] += unit_ * powers(0, j);
    const double square = powers(1, j);
    const double variance = square - squared(powers(0, j));
    variances[j] = variance > 1e-6 * square ? variance : 0;
    require(std::isfinite(variance) && (variances[j] == 0 || (1e-120 < square && square < 1e120)),
            "a column of X has a deviation that is not between 1e-60 and 1e60, but must be; change its units");
  }
  return variances;
}

}  // namespace latent::detail
