// Our side of bench/peers/topics.py: it splits a corpus, fits it, and scores any program's topics.
#include <chrono>
#include <iostream>
#include <latent/io/npy.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics.hpp>

#include "support/corpus.hpp"
#include "support/program.hpp"

namespace {

using latent::Index;
using Counts = latent::SparseMatrix<float>;
using Model = latent::TopicModel<float>;

Counts load_counts(const std::string& name) {
  if (name == "planted") {
    return latent::planted_topics<float>(
               {.documents = 5000, .words = 8000, .topics = 50, .anchors_per_topic = 20, .anchor_mass = 0.3})
        .counts;
  }
  examples::Corpus corpus = examples::read_corpus(name);
  if (corpus.from_text) examples::use_vocabulary(corpus, examples::choose_vocabulary(corpus));
  return corpus.counts;
}

/// As rows of document, word and count.
void export_entries(const Counts& counts, const std::string& file) {
  latent::Matrix<int> entries(counts.nonZeros(), 3);
  Index next = 0;
  for (int i = 0; i < counts.rows(); ++i) {
    for (Counts::InnerIterator entry(counts, i); entry; ++entry) {
      entries.row(next++) << i, static_cast<int>(entry.col()), static_cast<int>(entry.value());
    }
  }
  latent::write_npy(file, entries);
  std::cout << R"({"documents": )" << counts.rows() << R"(, "words": )" << counts.cols() << "}\n";
}

/// Random topics, under the priors that the default fit chooses for this corpus.
Model random_start(const Counts& counts, Index k, const latent::Run& run) {
  Model start = latent::fit_topics(counts, k, {.run = run});
  latent::Random random(run.seed);
  for (auto topic : start.topics.rowwise()) topic = random.dirichlet(topic.size(), 1).cast<float>();
  return start;
}

void fit(const Counts& counts, const std::string& variant, Index k, const latent::Run& run, const std::string& file) {
  const Model start = variant == "random" ? random_start(counts, k, run) : Model{};
  const auto before = std::chrono::steady_clock::now();
  const Model model = variant == "random" ? latent::polish_topics(counts, start, {.run = run})
                                          : latent::fit_topics(counts, k, {.polish = variant == "default", .run = run});
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - before;
  latent::write_npy(file, model.topics);
  std::cout << R"({"seconds": )" << seconds.count() << "}\n";
}

struct Settings {
  std::string action;
  std::string corpus;
  std::string file;
  Index k = 50;
  latent::Run run;
};

void act(const Settings& s) {
  const auto [training, held_out] = latent::hold_out(load_counts(s.corpus));
  if (s.action == "export") {
    export_entries(training, s.file);
  } else if (s.action == "score") {
    const auto [npmi, diversity, perplexity] =
        latent::score_topics(Model{latent::read_npy<float>(s.file)}, training, held_out);
    std::cout << R"({"npmi": )" << npmi << R"(, "diversity": )" << diversity << R"(, "perplexity": )" << perplexity
              << "}\n";
  } else {
    fit(training, s.action, s.k, s.run, s.file);
  }
}

void declare_options(CLI::App& app, Settings& s) {
  app.description("Splits, fits and scores a corpus for bench/peers/topics.py.");
  app.add_option("action", s.action)
      ->required()
      ->check(CLI::IsMember({"export", "score", "default", "anchors", "random"}));
  app.add_option("corpus", s.corpus, "What the topics example reads, or \"planted\"")->required();
  app.add_option("file", s.file, "The npy file to write, or to score")->required();
  app.add_option("-k", s.k);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { act(settings); });
}
