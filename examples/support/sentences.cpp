#include "support/sentences.hpp"

#include <latent/core/top_indices.hpp>
#include <latent/io/line_reader.hpp>
#include <unordered_map>

#include "support/input.hpp"
#include "support/words.hpp"

namespace examples {

NumberedText read_sentences(const std::filesystem::path& path, latent::Index min_count, latent::Index max_words) {
  NumberedText text;
  std::unordered_map<std::string, int> numbers;
  std::vector<std::string> words;
  std::vector<double> counts;
  stream_input(path, [&](std::istream& stream) {
    for (latent::LineReader reader(stream); reader.next_line();) {
      std::vector<int>& sentence = text.sentences.emplace_back();
      for (std::string& word : words_in_line(reader)) {
        const auto [entry, is_new] = numbers.try_emplace(word, std::ssize(words));
        if (is_new) words.push_back(std::move(word));
        counts.resize(words.size());
        ++counts[sentence.emplace_back(entry->second)];
      }
    }
  });

  std::vector<int> ranks(words.size(), -1);
  for (const latent::Index word :
       latent::top_indices(latent::Vector<double>::Map(counts.data(), std::ssize(counts)), max_words)) {
    if (counts[word] < static_cast<double>(min_count)) break;
    ranks[word] = static_cast<int>(text.vocabulary.size());
    text.vocabulary.push_back(std::move(words[word]));
  }
  latent::require(!text.vocabulary.empty(), path.string(), ": has no word that is used ", min_count, " times");
  for (std::vector<int>& sentence : text.sentences) {
    for (int& token : sentence) token = ranks[token];
  }
  return text;
}

}  // namespace examples
