#pragma once

#include <algorithm>
#include <functional>
#include <latent/io/line_reader.hpp>
#include <limits>
#include <string_view>
#include <vector>

namespace latent::detail {

inline constexpr Index max_sparse_index = std::numeric_limits<int>::max() - 1;

/// Empty rows, columns and slices take no room in a file, but do in memory.
inline constexpr Index most_empty = Index{1} << 24;

struct SparseShape {
  Index rows = 0;
  Index cols = 0;
  /// The line that it came from.
  Index line = 0;
};

/// Takes the row, column and value of a file's next entry.
template <Real S>
using AddEntry = std::function<void(Index, Index, S)>;

inline void check_empty_room(const SparseShape& shape, Index entries) {
  require(std::max(shape.rows, shape.cols) <= entries + most_empty, "line ", shape.line, ": the shape is ", shape.rows,
          " x ", shape.cols, " with only ", entries, " entries, but at most ", most_empty,
          " rows or columns may be empty");
}

/// Collects the entries of a sparse file. Memory follows what the file holds, never what its header promises.
template <Real S>
class SparseBuilder {
 public:
  explicit SparseBuilder(const LineReader& reader) : reader_(reader) {}

  void add(Index row, Index column, S value) {
    if (std::ssize(entries_) == max_sparse_index) reader_.fail("there are more than ", max_sparse_index, " entries");
    entries_.emplace_back(static_cast<int>(row), static_cast<int>(column), value);
  }

  [[nodiscard]] AddEntry<S> adder() {
    return [this](Index row, Index column, S value) { add(row, column, value); };
  }

  /// Entries at the same place are added up.
  [[nodiscard]] SparseMatrix<S> build(const SparseShape& shape) const {
    check_empty_room(shape, std::ssize(entries_));
    SparseMatrix<S> matrix(shape.rows, shape.cols);
    matrix.setFromTriplets(entries_.begin(), entries_.end());
    return matrix;
  }

 private:
  const LineReader& reader_;
  std::vector<Eigen::Triplet<S>> entries_;
};

/// Calls read_entry() on each of the `promised` lines that must be all that is left.
template <std::invocable ReadEntry>
void read_promised_lines(LineReader& reader, std::int64_t promised, const ReadEntry& read_entry) {
  for (std::int64_t entry = 0; entry < promised; ++entry) {
    if (!reader.next_line()) reader.fail("the file ends after ", entry, " entries, but its header promises ", promised);
    read_entry();
    reader.expect_line_end();
  }
  if (reader.next_line()) reader.fail("the file goes on after the ", promised, " entries that its header promises");
}

template <Real S>
S to_count(const LineReader& reader, std::string_view text) {
  const S count = reader.to_real<S>(text, "the count");
  if (count < 0) reader.fail("the count is ", count, ", but must not be negative");
  return count;
}

}  // namespace latent::detail
