#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/report.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/rows_and_columns.hpp>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

namespace latent {

enum class HmmStart : std::uint8_t { moments, random, given };

constexpr std::string_view to_string(HmmStart start) {
  return start == HmmStart::moments ? "moments" : start == HmmStart::random ? "random" : "given";
}

/// `iterations` counts the last run of Baum-Welch, and `residual` is the log-likelihood that its last step promised.
struct HmmReport : Report {
  HmmStart start = HmmStart::given;
  /// The consecutive symbols that the moments looked at.
  Index window = 0;
  /// For each symbol that was fitted, in nats.
  double log_likelihood = 0;
};

/// A hidden Markov model of discrete symbols. `initial` and each row of the matrices sum to 1.
struct Hmm {
  Vector<double> initial = {};
  /// k x k, from the row's state to the column's.
  Matrix<double> transitions = {};
  /// k x alphabet.
  Matrix<double> emissions = {};
  HmmReport report = {};
};

template <class T>
concept SymbolRange = std::ranges::input_range<const T> && std::integral<std::ranges::range_value_t<const T>>;

/// One sequence of integers, or a range of independent ones.
template <class T>
concept SymbolData =
    SymbolRange<T> || (std::ranges::input_range<const T> && SymbolRange<std::ranges::range_value_t<const T>>);

namespace detail {

inline constexpr Index max_alphabet = Index{1} << 24;

/// Sequences, one after another. None is empty.
class Sequences {
 public:
  Sequences() = default;

  /// Checks that the symbols are below `alphabet`.
  template <SymbolData Data>
  Sequences(const Data& data, Index alphabet) {
    if constexpr (SymbolRange<Data>) {
      append(data, alphabet);
    } else {
      for (const auto& sequence : data) append(sequence, alphabet);
    }
  }

  template <SymbolRange Symbols>
  void append(const Symbols& sequence, Index alphabet) {
    for (const auto symbol : sequence) {
      if (std::cmp_less(+symbol, 0) || std::cmp_greater_equal(+symbol, alphabet)) {
        reject("symbol ", std::ssize(symbols) - starts_.back(), " of sequence ", given_, " is ", +symbol,
               ", but must be between 0 and ", alphabet - 1);
      }
      symbols.push_back(static_cast<int>(symbol));
    }
    if (std::ssize(symbols) > starts_.back()) starts_.push_back(std::ssize(symbols));
    ++given_;
  }

  [[nodiscard]] Index count() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] Index length() const { return std::ssize(symbols); }
  [[nodiscard]] Index start(Index i) const { return starts_[i]; }
  std::span<const int> operator[](Index i) const {
    return std::span(symbols).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

  std::vector<int> symbols;

 private:
  std::vector<Index> starts_{0};
  Index given_ = 0;
};

inline void check_hmm(const Hmm& model) {
  const Index k = model.emissions.rows();
  check_not_empty("emissions", model.emissions);
  require(model.initial.size() == k && model.transitions.rows() == k && model.transitions.cols() == k, "initial has ",
          model.initial.size(), " entries and transitions is ", model.transitions.rows(), " x ",
          model.transitions.cols(), ", but the emissions have ", k, " states");
  check_distributions("initial", model.initial.transpose());
  check_distributions("transitions", model.transitions);
  check_distributions("emissions", model.emissions);
}

}  // namespace detail
}  // namespace latent
