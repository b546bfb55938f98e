#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <ranges>
#include <string_view>

namespace latent {

/// `segments` gives each state an equal stretch of every sequence, as suits a left-to-right model.
enum class HmmStart : std::uint8_t { moments, random, given, segments };

constexpr std::string_view to_string(HmmStart start) {
  constexpr std::array<std::string_view, 4> names{"moments", "random", "given", "segments"};
  return names[static_cast<std::size_t>(start)];
}

/// `iterations` counts the last run of Baum-Welch, and `residual` is the log-likelihood that its last step promised.
struct HmmReport : Report {
  HmmStart start = HmmStart::given;
  /// The consecutive symbols that the moments looked at.
  Index window = 0;
  /// For each symbol that was fitted, in nats.
  double log_likelihood = 0;
  LATENT_FIELDS_AFTER(Report, start, window, log_likelihood);
};

/// A hidden Markov model of discrete symbols. `initial` and each row of the matrices sum to 1.
struct Hmm {
  Vector<double> initial = {};
  /// k x k, from the row's state to the column's.
  Matrix<double> transitions = {};
  /// k x alphabet.
  Matrix<double> emissions = {};
  HmmReport report = {};
  LATENT_MODEL(hmm, initial, transitions, emissions, report);
};

template <class T>
concept SymbolRange = std::ranges::input_range<const T> && std::integral<std::ranges::range_value_t<const T>>;

/// One sequence of integers, or a range of independent ones.
template <class T>
concept SymbolData =
    SymbolRange<T> || (std::ranges::input_range<const T> && SymbolRange<std::ranges::range_value_t<const T>>);

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
