// Times word vectors, from numbered tokens to vectors, on a text with a sentence on each line.
#include <latent/embeddings.hpp>
#include <latent/io/word2vec.hpp>

#include "measure.hpp"
#include "support/program.hpp"
#include "support/sentences.hpp"

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  latent::WordVectorOptions options;
  const auto declare = [&](CLI::App& app) {
    app.add_option("text", input)->required();
    app.add_option("vectors", output)->required();
    app.add_option("--polish", options.polish);
    examples::add_run_options(app, options.run);
  };
  return examples::run_program(argc, argv, declare, [&] {
    const examples::NumberedText text = examples::read_sentences(input, 5, 1 << 26);
    latent::WordVectors<float> model;
    latent::bench::print_cost([&] {
      model = latent::fit_word_vectors(
          latent::count_cooccurrences(text.sentences, std::ssize(text.vocabulary), {.run = options.run}), 100, options);
    });
    latent::write_word2vec(output, text.vocabulary, model.vectors);
  });
}
