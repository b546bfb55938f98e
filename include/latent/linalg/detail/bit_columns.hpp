#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <latent/core/detail/binary_rows.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <vector>

namespace latent::detail {

/// A set of rows, as a bit for each. Counting the rows in which some columns are all 1 then takes 64 at a time.
class RowSet {
 public:
  explicit RowSet(Index rows = 0) : words_(divide_up(rows, 64)) {}

  [[nodiscard]] bool has(Index row) const { return (words_[row / 64] >> (row % 64) & 1U) != 0; }
  void flip(Index row) { words_[row / 64] ^= std::uint64_t{1} << (row % 64); }

  template <std::invocable<Index> Visit>
  void for_each(const Visit& visit) const {
    for (Index w = 0; w < std::ssize(words_); ++w) {
      for (std::uint64_t rest = words_[w]; rest != 0; rest &= rest - 1) visit(64 * w + std::countr_zero(rest));
    }
  }

  /// The size of the set that a bitwise function makes of some sets.
  template <class Combine, class... Others>
  friend Index count_of(const Combine& combine, const RowSet& first, const Others&... others) {
    // A kernel, since the baseline has no instruction that counts bits.
    return at_widest([&]<class>() {
      Index count = 0;
      for (std::size_t w = 0; w < first.words_.size(); ++w)
        count += std::popcount(combine(first.words_[w], others.words_[w]...));
      return count;
    });
  }

  [[nodiscard]] Index size() const { return count_of(std::identity(), *this); }
  [[nodiscard]] Index overlap(const RowSet& other) const { return count_of(std::bit_and(), *this, other); }

  /// Replaces this set by a bitwise function of it and another.
  template <class Combine>
  RowSet& combine_with(const RowSet& other, const Combine& combine) {
    for (std::size_t w = 0; w < words_.size(); ++w) words_[w] = combine(words_[w], other.words_[w]);
    return *this;
  }

  RowSet& intersect(const RowSet& other) { return combine_with(other, std::bit_and()); }
  RowSet& remove(const RowSet& other) {
    return combine_with(other, [](std::uint64_t mine, std::uint64_t gone) { return mine & ~gone; });
  }

 private:
  std::vector<std::uint64_t> words_;
};

/// For each column, the rows in which it is 1.
inline std::vector<RowSet> bit_columns(const Workers& workers, const BinaryRows& x) {
  std::vector<RowSet> columns(x.cols(), RowSet(x.rows()));
  workers.for_blocks(x.rows(), 4096, [&](Range rows) {
    for (Index r = rows.begin; r < rows.end; ++r) {
      for (const int column : x.ones.row(r)) columns[column].flip(r);
    }
  });
  return columns;
}

}  // namespace latent::detail
