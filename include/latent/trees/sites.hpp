#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/pick_rows.hpp>
#include <latent/io/fasta.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace latent {

/// Aligned sequences as numbers.
struct Alignment {
  /// sites x sequences: a place in the alphabet, or -1 for a gap or a letter in doubt.
  Matrix<std::int8_t> symbols = {};
  std::string alphabet = {};
};

/// Numbers the letters of aligned sequences, in either case. By default the alphabet is ACGT (with U for T) if nine
/// tenths of the letters are those or N, and otherwise the 20 amino acids. Any other letter, and - . ? * ~, is missing.
inline Alignment encode_alignment(const NamedSequences& sequences, std::string alphabet = {}) {
  using detail::ascii_lower;
  const auto& [names, letters] = sequences;
  detail::require(!letters.empty() && names.size() == letters.size(), "there must be sequences, and a name for each");
  const auto is_letter = [](char c) { return 'a' <= c && c <= 'z'; };
  if (alphabet.empty()) {
    Index vote = 0;
    for (const std::string& sequence : letters) {
      for (const char c : ascii_lower(sequence))
        vote += std::string_view("acgtun").find(c) != std::string::npos ? 1 : is_letter(c) ? -9 : 0;
    }
    alphabet = vote >= 0 ? "ACGT" : "ACDEFGHIKLMNPQRSTVWY";
  }
  const std::string known = ascii_lower(alphabet);
  detail::check_between("the alphabet's size", std::ssize(known), 2, 32, "the limit");
  for (Index i = 0; i < std::ssize(letters); ++i) {
    detail::require(letters[i].size() == letters[0].size(), detail::excerpt(names[i]), " has ", letters[i].size(),
                    " letters, but ", detail::excerpt(names[0]), " has ", letters[0].size(),
                    "; the sequences must be aligned");
  }
  Alignment alignment{Matrix<std::int8_t>(letters[0].size(), letters.size()), std::move(alphabet)};
  for (Index i = 0; i < std::ssize(letters); ++i) {
    for (Index site = 0; const char c : ascii_lower(letters[i])) {
      const std::size_t place = known.find(c == 'u' && known == "acgt" ? 't' : c);
      if (place == std::string::npos && !is_letter(c) && std::string_view("-.?*~").find(c) == std::string::npos) {
        detail::reject(detail::excerpt(names[i]), " has ", detail::excerpt({&c, 1}), " at site ", site + 1,
                       ", which is neither a letter nor a gap");
      }
      alignment.symbols(site++, i) =
          static_cast<std::int8_t>(place == std::string::npos ? -1 : static_cast<int>(place));
    }
  }
  return alignment;
}

namespace detail {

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

}  // namespace detail
}  // namespace latent
