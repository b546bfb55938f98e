// Finds the topics of a corpus and saves them, or applies saved topics to new text.
#include <iomanip>
#include <iostream>
#include <latent/io/write_csv.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics.hpp>

#include "support/corpus.hpp"
#include "support/program.hpp"
#include "support/words.hpp"

namespace {

using examples::Corpus;
using latent::Index;
using latent::detail::require;
using Model = latent::TopicModel<float>;

struct Settings {
  std::string input;
  std::string output;
  std::string apply;
  std::string warm_start;
  std::vector<std::string> anchors;
  Index k = 20;
  Index words_shown = 10;
  bool distinctive = false;
  bool planted = false;
  examples::CorpusOptions reading;
  examples::Cutoffs cutoffs;
  latent::Run run;
};

std::string word_name(const Model& model, Index word) {
  return model.vocabulary.empty() ? "#" + std::to_string(word) : model.vocabulary[word];
}

std::string topic_name(const Model& model, Index j) {
  const bool background = model.priors.background > 0 && j == model.topics.rows() - 1;
  const std::string anchor = model.anchors.empty() ? "" : word_name(model, model.anchors[j]);
  return std::to_string(j + 1) + " [" + (background ? "background" : anchor) + "]";
}

void print_topics(const Model& model, const Settings& settings) {
  const auto ranking = settings.distinctive ? latent::Ranking::distinctiveness : latent::Ranking::probability;
  const auto lists = latent::top_words(model, settings.words_shown, ranking);
  std::cout << "\nshare  topic [anchor]: words\n" << std::fixed << std::setprecision(1);
  for (Index j = 0; j < model.topics.rows(); ++j) {
    std::cout << std::setw(4) << 100 * model.weights[j] << "%  " << topic_name(model, j) << ':';
    for (const Index word : lists[j]) std::cout << ' ' << word_name(model, word);
    std::cout << '\n';
  }
}

latent::Table<float> proportions_table(const Model& model, const Corpus& corpus, const latent::Run& run) {
  latent::Table<float> table{.values = latent::infer_proportions(model, corpus.counts, {.run = run}),
                             .row_names = corpus.document_names};
  for (Index j = 0; j < model.topics.rows(); ++j) table.column_names.push_back("topic " + topic_name(model, j));
  return table;
}

Corpus load_corpus(const Settings& settings) {
  if (!settings.planted) return examples::read_corpus(settings.input, settings.reading);
  Corpus corpus{latent::planted_topics<float>({.topics = settings.k}).counts};
  for (Index i = 0; i < corpus.counts.rows(); ++i) corpus.document_names.push_back("document " + std::to_string(i + 1));
  return corpus;
}

/// Applies the cut-offs to text, and returns the numbers of the anchors that were asked for.
std::vector<Index> prepare_vocabulary(Corpus& corpus, const Settings& settings) {
  examples::Cutoffs cutoffs = settings.cutoffs;
  for (const std::string& anchor : settings.anchors) {
    const std::vector<std::string> words = corpus.from_text ? examples::split_words(anchor) : std::vector{anchor};
    require(words.size() == 1 && std::ranges::count(corpus.vocabulary, words[0]) > 0, "the anchor \"", anchor,
            "\" is not a word of the corpus");
    require(std::ranges::count(cutoffs.keep, words[0]) == 0, "the anchor \"", anchor, "\" is given twice");
    cutoffs.keep.push_back(words[0]);
  }
  if (corpus.from_text) examples::use_vocabulary(corpus, examples::choose_vocabulary(corpus, cutoffs));
  std::vector<Index> anchors;
  anchors.reserve(cutoffs.keep.size());
  for (const std::string& word : cutoffs.keep) {
    anchors.push_back(std::ranges::find(corpus.vocabulary, word) - corpus.vocabulary.begin());
  }
  return anchors;
}

/// A corpus with no words of its own must number them as the model does. It may stop short, as LDA-C files do.
void follow_numbering(Corpus& corpus, const Model& model) {
  require(corpus.counts.cols() <= model.topics.cols(), "has ", corpus.counts.cols(), " words, but the model has ",
          model.topics.cols());
  require(!corpus.from_text, "is text, but the model was saved without a vocabulary");
  corpus.counts.conservativeResize(corpus.counts.rows(), model.topics.cols());
  corpus.counts.makeCompressed();
}

Model fit_model(Corpus& corpus, const Settings& settings, const std::vector<Index>& anchors, const Model& previous) {
  if (settings.warm_start.empty()) {
    Model model = latent::fit_topics(corpus.counts, settings.k, {.anchors = anchors, .run = settings.run});
    model.vocabulary = corpus.vocabulary;
    return model;
  }
  if (!corpus.vocabulary.empty() && !previous.vocabulary.empty()) {
    return latent::refit_topics(previous, corpus.counts, corpus.vocabulary, {.run = settings.run});
  }
  follow_numbering(corpus, previous);
  return latent::polish_topics(corpus.counts, previous, {.run = settings.run});
}

void fit(const Settings& settings) {
  const Model previous = settings.warm_start.empty() ? Model{} : latent::load_topics<float>(settings.warm_start);
  Corpus corpus = load_corpus(settings);
  const Model model = latent::detail::naming_file(settings.input, [&] {
    const std::vector<Index> anchors = prepare_vocabulary(corpus, settings);
    std::cout << corpus.counts.rows() << " documents, " << corpus.counts.cols() << " words, "
              << std::llround(corpus.counts.cast<double>().sum()) << " tokens\n";
    const examples::FitTimer timer;
    Model fitted = fit_model(corpus, settings, anchors, previous);
    timer.finish(fitted.report);
    return fitted;
  });
  print_topics(model, settings);

  const std::filesystem::path folder = settings.output.empty() ? "topics-model" : settings.output;
  latent::StagedFiles files;
  latent::stage_topics(files, folder, model);
  files.add(folder / "proportions.csv",
            [&](std::ostream& out) { latent::write_csv(out, proportions_table(model, corpus, settings.run)); });
  files.commit();
  std::cout << "\nSaved the model and each document's proportions in " << folder.string() << '\n';
}

void apply(const Settings& settings) {
  const Model model = latent::load_topics<float>(settings.apply);
  Corpus corpus = load_corpus(settings);
  const latent::Table<float> table = latent::detail::naming_file(settings.input, [&] {
    if (corpus.vocabulary.empty() || model.vocabulary.empty()) {
      follow_numbering(corpus, model);
    } else {
      examples::use_vocabulary(corpus, model.vocabulary);
    }
    require(corpus.counts.nonZeros() > 0, "has no word that the model knows");
    return proportions_table(model, corpus, settings.run);
  });

  constexpr Index documents_shown = 20;
  for (Index i = 0; i < std::min(documents_shown, table.values.rows()); ++i) {
    std::cout << table.row_names[i] << ':';
    const bool known = corpus.counts.row(i).nonZeros() > 0;
    for (const Index j : latent::detail::top_indices(table.values.row(i).cast<double>(), known ? 3 : 0)) {
      std::cout << "  " << std::lround(100 * table.values(i, j)) << "% " << table.column_names[j];
    }
    std::cout << (known ? "\n" : "  no known words\n");
  }
  const std::string file = settings.output.empty() ? "proportions.csv" : settings.output;
  latent::write_csv(file, table);
  std::cout << "Saved the proportions of " << table.values.rows() << " documents in " << file << '\n';
}

void run(const Settings& settings) {
  require(settings.planted || !settings.input.empty(), "name a file or folder to read (see --help)");
  settings.apply.empty() ? fit(settings) : apply(settings);
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("topics")->description("Finds the topics of a corpus, or applies saved topics to new text.");
  auto* input = app.add_option("input", s.input,
                               "A count file, a text file with a document a line, or a folder of text files; .gz too");
  app.add_flag("--planted", s.planted, "Use a corpus drawn from known topics instead")->excludes(input);
  auto* k = app.add_option("-k,--topics", s.k, "Number of topics")->capture_default_str();
  app.add_option("-o,--output", s.output,
                 "Folder for the model (topics-model); with --apply, a CSV file (proportions.csv)");
  auto* anchors = app.add_option("--anchors", s.anchors, "Words that seed the first topics, as a,b,c")
                      ->delimiter(',')
                      ->allow_extra_args(false);
  auto* warm = app.add_option("--warm-start", s.warm_start, "Start from this saved model, and keep its topics' order")
                   ->excludes(k, anchors);
  app.add_option("--apply", s.apply, "Give each document's proportions under this saved model")
      ->excludes(k, anchors, warm);
  app.add_option("--format", s.reading.format, "The input's format")
      ->transform(CLI::IsMember({"auto", "text", "uci", "ldac", "mtx", "npy", "csv"}, CLI::ignore_case));
  app.add_option("--vocabulary", s.reading.vocabulary, "A count file's words, one a line");
  app.add_option("--stop-words", s.cutoffs.stop_words, "Text: a file of words to drop, english or none")
      ->capture_default_str();
  app.add_option("--min-documents", s.cutoffs.min_documents,
                 "Text: drop words in fewer documents (5; fewer in a small corpus)")
      ->check(CLI::Range(1, 1 << 30));
  app.add_option("--max-share", s.cutoffs.max_share, "Text: drop words in a larger share of the documents")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  app.add_option("--max-words", s.cutoffs.max_words, "Text: keep at most this many words")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  app.add_option("--show", s.words_shown, "Words to print for each topic")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_flag("--distinctive", s.distinctive, "Print the most distinctive words, not the likeliest");
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { run(settings); });
}
