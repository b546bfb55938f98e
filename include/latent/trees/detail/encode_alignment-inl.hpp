#pragma once

#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/io/fasta.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/trees/encode_alignment.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

inline bool is_small_letter(char c) { return 'a' <= c && c <= 'z'; }

inline std::string likely_alphabet(const std::vector<std::string>& sequences) {
  Index letters = 0;
  Index bases = 0;
  for (const std::string& sequence : sequences) {
    for (const char c : ascii_lower(sequence)) {
      letters += Index{is_small_letter(c)};
      bases += Index{std::string_view("acgtun").find(c) != std::string::npos};
    }
  }
  return 10 * bases >= 9 * letters ? "ACGT" : "ACDEFGHIKLMNPQRSTVWY";
}

}  // namespace detail

LATENT_LINKED Alignment encode_alignment(const NamedSequences& sequences, std::string alphabet) {
  const auto& [names, letters] = sequences;
  require(!letters.empty() && names.size() == letters.size(), "there must be sequences, and a name for each");
  if (alphabet.empty()) alphabet = detail::likely_alphabet(letters);
  const std::string known = ascii_lower(alphabet);
  detail::check_between("the alphabet's size", std::ssize(known), 2, 32, "the limit");
  for (Index i = 0; i < std::ssize(letters); ++i) {
    require(letters[i].size() == letters[0].size(), excerpt(names[i]), " has ", letters[i].size(), " letters, but ",
            excerpt(names[0]), " has ", letters[0].size(), "; the sequences must be aligned");
  }
  Alignment alignment{Matrix<std::int8_t>(letters[0].size(), letters.size()), std::move(alphabet)};
  for (Index i = 0; i < std::ssize(letters); ++i) {
    for (Index site = 0; const char c : ascii_lower(letters[i])) {
      const std::size_t place = known.find(c == 'u' && known == "acgt" ? 't' : c);
      if (place == std::string::npos && !detail::is_small_letter(c) &&
          std::string_view("-.?*~").find(c) == std::string::npos) {
        reject(excerpt(names[i]), " has ", excerpt({&c, 1}), " at site ", site + 1,
               ", which is neither a letter nor a gap");
      }
      alignment.symbols(site++, i) =
          static_cast<std::int8_t>(place == std::string::npos ? -1 : static_cast<int>(place));
    }
  }
  return alignment;
}

}  // namespace latent
