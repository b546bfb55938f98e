#pragma once

#include <latent/core/types.hpp>
#include <numeric>
#include <span>
#include <vector>

namespace latent::detail {

/// A list of columns for each row.
class RowLists {
 public:
  [[nodiscard]] Index rows() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::span<const int> row(Index r) const {
    return {columns_.data() + starts_[r], columns_.data() + starts_[r + 1]};
  }

  void add(Index column) { columns_.push_back(static_cast<int>(column)); }
  void end_row() { starts_.push_back(std::ssize(columns_)); }

  /// For each column, the rows that list it, ascending.
  [[nodiscard]] RowLists transposed(Index cols) const {
    RowLists result;
    result.starts_.resize(cols + 2);
    for (const int column : columns_) ++result.starts_[column + 2];
    std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
    result.columns_.resize(columns_.size());
    for (Index r = 0; r < rows(); ++r) {
      for (const int column : row(r)) result.columns_[result.starts_[column + 1]++] = static_cast<int>(r);
    }
    result.starts_.pop_back();
    return result;
  }

 private:
  std::vector<Index> starts_{0};
  std::vector<int> columns_;
};

}  // namespace latent::detail
