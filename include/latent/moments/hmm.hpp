#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <concepts>
#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <ranges>
#include <string_view>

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
