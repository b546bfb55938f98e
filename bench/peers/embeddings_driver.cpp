// Times word vectors, from numbered tokens to vectors, on a text with a sentence on each line.
#include <latent/embeddings.hpp>
#include <latent/io/word2vec.hpp>

#include "measure.hpp"
#include "support/program.hpp"
#include "support/sentences.hpp"

namespace {

struct Settings {
  std::string input;
  std::string output;
  latent::WordVectorOptions fit;
};

void run(const Settings& settings) {
  const examples::NumberedText text = examples::read_sentences(settings.input, 5, 1 << 26);
  latent::WordVectors<float> model;
  latent::bench::print_cost([&] {
    const auto pairs =
        latent::count_cooccurrences(text.sentences, std::ssize(text.vocabulary), {.run = settings.fit.run});
    model = latent::fit_word_vectors(pairs, 100, settings.fit);
  });
  latent::write_word2vec(settings.output, text.vocabulary, model.vectors);
}

void declare_options(CLI::App& app, Settings& settings) {
  app.add_option("text", settings.input)->required();
  app.add_option("vectors", settings.output)->required();
  app.add_option("--polish", settings.fit.polish);
  examples::add_run_options(app, settings.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { run(settings); });
}
