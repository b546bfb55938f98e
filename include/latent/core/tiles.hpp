#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
#include <thread>
#include <vector>

namespace latent {

/// A rectangle of a sparse matrix.
struct Tile {
  Range rows;
  Range columns;
  /// Whether no other tile of these rows runs before this one, or after it.
  bool opens_rows = true;
  bool closes_rows = true;
};

namespace detail {

/// The edges of column stripes that hold these shares of the stored entries: quantiles of a sample of them.
template <SparseRows View>
std::vector<Index> stripe_edges(const View& x, const Vector<double>& shares) {
  const Index count = shares.size();
  std::vector<Index> edges(count + 1, x.cols());
  edges.front() = 0;
  if (count == 1) return edges;

  const auto stored = x.stored({0, x.rows()});
  std::vector<Index> sample(2048);
  // Golden-ratio steps, since even ones can fall in step with rows of equal length.
  double position = 0;
  for (Index& column : sample) {
    position += position < 0.3819660112501051 ? 0.6180339887498949 : -0.3819660112501051;
    column = stored.columns[static_cast<Index>(position * static_cast<double>(stored.size - 1))];
  }
  auto previous = sample.begin();
  double covered = 0;
  for (Index stripe = 1; stripe < count; ++stripe) {
    covered += shares[stripe - 1];
    const auto quantile = sample.begin() + static_cast<Index>(covered * static_cast<double>(sample.size() - 1));
    std::nth_element(previous, quantile, sample.end());
    edges[stripe] = *quantile;
    previous = quantile;
  }
  return edges;
}

/// Runs task(row, column) on a grid, each cell after the one above it and the one to its left. A thread works its way
/// down one column, so the columns overlap like the stages of a pipeline. Returns the seconds of work in each.
template <std::invocable<Index, Index> Task>
Vector<double> wavefront(const Workers& workers, Index rows, Index columns, const Task& task) {
  using Clock = std::chrono::steady_clock;
  std::vector<std::atomic<Index>> rows_done(columns);
  Vector<double> seconds(columns);
  workers.for_each(columns, [&](Index column) {
    std::chrono::duration<double> busy{1e-9};
    try {
      for (Index row = 0; row < rows; ++row) {
        while (column > 0 && rows_done[column - 1] <= row) std::this_thread::yield();
        const Clock::time_point start = Clock::now();
        task(row, column);
        busy += Clock::now() - start;
        rows_done[column].store(row + 1, std::memory_order_release);
      }
    } catch (...) {
      rows_done[column] = rows;  // or the next column would wait for ever
      throw;
    }
    seconds[column] = busy.count();
  });
  return seconds;
}

}  // namespace detail

/// Covers a sparse matrix with tiles, for a task that adds into per-row and per-column sums.
///
/// Tiles that run together share no row and no column, so the sums need no lock and no copy per thread. Each row meets
/// its tiles from left to right and each column from top to bottom, as in a plain loop over the entries. The sums
/// therefore have that loop's bits however many tiles there are, and one thread runs just that loop.
template <SparseRows View, std::invocable<const Tile&> Task>
void for_each_tile(const Workers& workers, const View& x, const Task& task) {
  if (x.rows() == 0) return;
  // Narrower stripes would spend their time finding their part of each row.
  const Index stripes = std::clamp<Index>(x.stored({0, x.rows()}).size / x.rows() / 2, 1, workers.threads());
  Vector<double>& shares = workers.stripe_shares();
  if (shares.size() != stripes) shares.setConstant(stripes, 1.0 / static_cast<double>(stripes));
  const std::vector<Index> edges = detail::stripe_edges(x, shares);
  // Many bands, because a thread idles for one band per stripe while the pipeline fills.
  const Index band = std::max<Index>(8, x.rows() / 256);
  const Vector<double> seconds =
      detail::wavefront(workers, detail::divide_up(x.rows(), band), stripes, [&](Index b, Index stripe) {
        task(Tile{.rows = {b * band, std::min(x.rows(), (b + 1) * band)},
                  .columns = {edges[stripe], edges[stripe + 1]},
                  .opens_rows = stripe == 0,
                  .closes_rows = stripe == stripes - 1});
      });
  // Rare words cost more than common ones, and cores differ, so a stripe that was slow gets less next time.
  const double usual = seconds.sum() / static_cast<double>(stripes);
  for (Index s = 0; s < stripes; ++s) {
    shares[s] = std::max(shares[s] * std::min(std::sqrt(usual / seconds[s]), 1.2), 0.2 / static_cast<double>(stripes));
  }
  shares /= shares.sum();
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
