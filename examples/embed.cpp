// Learns word vectors from text and saves them, or asks saved ones for neighbours and analogies.
#include <iostream>
#include <latent/embeddings.hpp>
#include <latent/io/word2vec.hpp>

#include "support/input.hpp"
#include "support/program.hpp"
#include "support/results.hpp"
#include "support/sentences.hpp"
#include "support/words.hpp"

namespace {

using latent::Index;
using Model = latent::WordVectors<float>;
using Words = std::vector<std::string>;

struct Settings {
  std::string input;
  examples::OutputOptions output{"vectors.txt"};
  bool saved = false;
  Index dimension = 100;
  Index min_count = 5;
  Index max_words = 200000;
  Words near;
  Words analogy;
  latent::CooccurrenceOptions counting;
};

Index number_of(const std::string& word, const Words& vocabulary) {
  auto found = std::ranges::find(vocabulary, word);
  if (found == vocabulary.end()) found = std::ranges::find(vocabulary, examples::normalize_text(word, false));
  latent::require(found != vocabulary.end(), latent::excerpt(word), " is not among the words");
  return found - vocabulary.begin();
}

void print(const std::string& question, const std::vector<latent::NearWord>& answers, const Words& vocabulary) {
  std::cout << question << ':';
  for (const latent::NearWord& near : answers) std::cout << ' ' << vocabulary[near.word];
  std::cout << '\n';
}

void answer(const Model& model, const Words& vocabulary, const Settings& settings) {
  const auto number = [&](const std::string& word) { return number_of(word, vocabulary); };
  for (const std::string& word : settings.near) print(word, latent::nearest_words(model, number(word), 8), vocabulary);
  if (const Words& w = settings.analogy; !w.empty()) {
    print(w[0] + " is to " + w[1] + " as " + w[2] + " is to",
          latent::complete_analogy(model, number(w[0]), number(w[1]), number(w[2]), 5), vocabulary);
  }
}

void learn(const Settings& settings) {
  const examples::NumberedText text = examples::read_sentences(settings.input, settings.min_count, settings.max_words);
  auto results = examples::Results::in_file("embed", settings.output);
  const Words& vocabulary = text.vocabulary;
  std::cout << text.sentences.size() << " lines, " << vocabulary.size() << " words\n";
  const examples::FitTimer timer;
  const Model model = latent::naming_file(settings.input, [&] {
    return latent::fit_word_vectors(
        latent::count_cooccurrences(text.sentences, std::ssize(vocabulary), settings.counting), settings.dimension,
        {.run = settings.counting.run});
  });
  timer.finish(model.report);
  results.add([&](std::ostream& out) { latent::write_word2vec(out, vocabulary, model.vectors); });
  results.commit();
  for (Index w = 100; settings.analogy.empty() && settings.near.empty() && w < std::ssize(vocabulary); w *= 2) {
    if (!model.vectors.row(w).isZero(0)) print(vocabulary[w], latent::nearest_words(model, w, 8), vocabulary);
  }
  answer(model, vocabulary, settings);
}

void run(const Settings& settings) {
  if (!settings.saved) return learn(settings);
  latent::Table<float> table =
      examples::stream_input(settings.input, [](std::istream& stream) { return latent::read_word2vec<float>(stream); });
  answer({std::move(table.values)}, table.row_names, settings);
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("embed")->description("Learns a vector for each word of a text, and finds neighbours and analogies.");
  app.add_option("input", s.input, "UTF-8 text, with a sentence or a paragraph on each line; .gz too")->required();
  app.add_flag("--saved", s.saved, "The input is vectors in word2vec's or GloVe's text format");
  app.add_option("-d,--dimension", s.dimension, "Length of the vectors")->capture_default_str();
  app.add_option("--window", s.counting.window, "Greatest distance in a pair of words")->capture_default_str();
  app.add_option("--min-count", s.min_count, "Leave out rarer words")->capture_default_str();
  app.add_option("--max-words", s.max_words, "Keep at most this many words")
      ->check(CLI::Range(1, 1 << 26))
      ->capture_default_str();
  app.add_option("--near", s.near, "Print these words' neighbours, as a,b,c")->delimiter(',')->allow_extra_args(false);
  app.add_option("--analogy", s.analogy, "a,b,c: a is to b as c is to what?")->delimiter(',')->expected(3);
  examples::add_output_options(app, s.output, "File for the vectors");
  examples::add_run_options(app, s.counting.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { run(settings); });
}
