#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/errors.hpp>
#include <latent/moments/hmm.hpp>
#include <span>
#include <utility>
#include <vector>

namespace latent::detail {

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

/// An alphabet of 0 is not known yet.
template <SymbolData Data>
Sequences sequences_of(const Data& symbols, Index alphabet) {
  check_between("alphabet", alphabet, 0, max_alphabet, "the limit");
  return {symbols, alphabet > 0 ? alphabet : max_alphabet};
}

LATENT_LINKED void check_hmm(const Hmm& model);

template <SymbolData Data>
Sequences checked_sequences(const Hmm& model, const Data& symbols) {
  check_hmm(model);
  return {symbols, model.emissions.cols()};
}

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/moments/detail/sequences-inl.hpp>
#endif
