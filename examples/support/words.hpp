#pragma once

#include <latent/io/line_reader.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace examples {

/// UTF-8 text, normalised (NFKC) and perhaps case-folded. Throws if it is not UTF-8.
std::string normalize_text(std::string_view text, bool keep_case);

/// The words of UTF-8 text, normalised (NFKC) and case-folded. A word is a letter and then one or more letters, marks
/// or digits, in any script. Throws if the text is not UTF-8.
std::vector<std::string> split_words(std::string_view text);

/// The same for a reader's line, which an error names.
std::vector<std::string> words_in_line(const latent::LineReader& reader);

/// English words that carry grammar, not subject.
std::vector<std::string> english_stop_words();

}  // namespace examples
