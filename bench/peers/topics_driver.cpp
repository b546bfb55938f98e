// For bench/peers/compare_topics.py: splits and fits a corpus, scores any program's topics, or factors a matrix.
#include <latent/core/random.hpp>
#include <latent/io/npy.hpp>
#include <latent/nmf/separable_nmf.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics.hpp>

#include "measure.hpp"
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
void export_entries(const Counts& counts, const std::filesystem::path& folder) {
  latent::Matrix<int> entries(counts.nonZeros(), 3);
  Index next = 0;
  for (int i = 0; i < counts.rows(); ++i) {
    for (Counts::InnerIterator entry(counts, i); entry; ++entry) {
      entries.row(next++) << i, static_cast<int>(entry.col()), static_cast<int>(entry.value());
    }
  }
  latent::write_npy(folder / "entries.npy", entries);
  latent::write_npy(folder / "shape.npy",
                    latent::Matrix<int>{{static_cast<int>(counts.rows()), static_cast<int>(counts.cols())}});
}

/// Random topics, under the priors that the default fit chooses for this corpus.
Model random_start(const Counts& counts, Index k, const latent::Run& run) {
  Model start = latent::fit_topics(counts, k, {.run = run});
  latent::Random random(run.seed);
  for (auto topic : start.topics.rowwise()) topic = random.dirichlet(topic.size(), 1).cast<float>();
  return start;
}

struct Settings {
  std::string action;
  std::filesystem::path folder;
  std::string corpus;
  Index k = 50;
  latent::Run run;
};

void fit(const Settings& s, const Counts& counts) {
  const Model start = s.action == "random" ? random_start(counts, s.k, s.run) : Model{};
  Model model;
  latent::bench::print_cost([&] {
    model = s.action == "random" ? latent::polish_topics(counts, start, {.run = s.run})
                                 : latent::fit_topics(counts, s.k, {.polish = s.action == "default", .run = s.run});
  });
  latent::write_npy(s.folder / "topics.npy", model.topics);
}

void factor(const Settings& s) {
  const auto x = latent::read_npy<double>(s.folder / "data.npy");
  latent::NmfModel<double> model;
  latent::bench::print_cost([&] { model = latent::separable_nmf(x, s.k, {.run = s.run}); });
  latent::write_npy(s.folder / "weights.npy", model.weights);
  latent::write_npy(s.folder / "components.npy", model.components);
}

void act(const Settings& s) {
  if (s.action == "nmf") {
    factor(s);
    return;
  }
  const auto [training, held_out] = latent::hold_out(load_counts(s.corpus));
  if (s.action == "export") {
    export_entries(training, s.folder);
  } else if (s.action == "score") {
    const auto [npmi, diversity, perplexity] =
        latent::score_topics(Model{latent::read_npy<float>(s.folder / "topics.npy")}, training, held_out);
    latent::write_npy(s.folder / "scores.npy", latent::Matrix<double>{{perplexity, npmi, diversity}});
  } else {
    fit(s, training);
  }
}

void declare_options(CLI::App& app, Settings& s) {
  app.add_option("action", s.action)
      ->required()
      ->check(CLI::IsMember({"export", "score", "default", "anchors", "random", "nmf"}));
  app.add_option("folder", s.folder, "Holds topics.npy to score or data.npy to factor, and gets the result")
      ->required();
  app.add_option("--corpus", s.corpus, "What the topics example reads, or \"planted\"");
  app.add_option("-k", s.k);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { act(settings); });
}
