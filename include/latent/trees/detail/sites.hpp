#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/pick_rows.hpp>
#include <string_view>
#include <vector>

namespace latent::detail {

/// The different rows of the data, and how often each occurs.
class SitePatterns {
 public:
  static constexpr Index most_states = 32;

  /// With `states` 0, they end at the largest symbol.
  template <DenseInput Symbols>
  SitePatterns(const Symbols& x, Index states) {
    check_not_empty("symbols", x);
    const Index last = (states > 0 ? states : most_states) - 1;
    const auto& values = x.eval();
    Matrix<std::int8_t> sites(x.rows(), x.cols());
    for (Index i = 0; i < x.rows(); ++i) {
      for (Index j = 0; j < x.cols(); ++j) {
        const auto value = static_cast<double>(values(i, j));
        if (!(-1 <= value && value <= static_cast<double>(last) && value == std::floor(value))) {
          reject("symbols(", i, ", ", j, ") is ", value, ", but must be a whole number from 0 to ", last,
                 ", or -1 if it is missing");
        }
        sites(i, j) = static_cast<std::int8_t>(value);
      }
    }
    gather(sites, states > 0 ? states : sites.maxCoeff() + 1);
  }

  [[nodiscard]] Index leaves() const { return symbols_.rows(); }
  [[nodiscard]] Index states() const { return states_; }
  [[nodiscard]] Index size() const { return symbols_.cols(); }
  [[nodiscard]] const RowVector<double>& counts() const { return counts_; }

  /// A leaf's symbol in each pattern. A missing one is `states()`.
  [[nodiscard]] const std::uint8_t* of(Index leaf) const { return &symbols_(leaf, 0); }

  /// The sites with each pair of states at two leaves.
  [[nodiscard]] Matrix<double> pair_counts(Index a, Index b) const {
    Matrix<double> table = Matrix<double>::Zero(states_ + 1, states_ + 1);
    for (Index p = 0; p < size(); ++p) table(of(a)[p], of(b)[p]) += counts_[p];
    return table.topLeftCorner(states_, states_);
  }

 private:
  void gather(const Matrix<std::int8_t>& sites, Index states) {
    states_ = states;
    const auto text = [&](Index i) {
      return std::string_view(reinterpret_cast<const char*>(&sites(i, 0)), sites.cols());
    };
    std::vector<Index> order = all_indices(sites.rows());
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return text(a) < text(b); });
    std::vector<Index> firsts;
    for (Index i = 0; i < sites.rows(); ++i) {
      if (i == 0 || text(order[i]) != text(order[i - 1])) firsts.push_back(i);
    }
    symbols_.resize(sites.cols(), std::ssize(firsts));
    counts_.resize(size());
    firsts.push_back(sites.rows());
    for (Index p = 0; p < size(); ++p) {
      counts_[p] = static_cast<double>(firsts[p + 1] - firsts[p]);
      for (Index leaf = 0; leaf < leaves(); ++leaf) {
        const std::int8_t symbol = sites(order[firsts[p]], leaf);
        symbols_(leaf, p) = static_cast<std::uint8_t>(symbol < 0 ? states : symbol);
      }
    }
  }

  Index states_ = 0;
  Matrix<std::uint8_t> symbols_;
  RowVector<double> counts_;
};

}  // namespace latent::detail
