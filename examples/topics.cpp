// Finds the topics of a corpus and saves them, or applies saved topics to new text.
#include <iomanip>
#include <iostream>
#include <latent/core/top_indices.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics.hpp>

#include "support/corpus.hpp"
#include "support/program.hpp"
#include "support/ranks.hpp"
#include "support/results.hpp"
#include "support/shards.hpp"
#include "support/words.hpp"

namespace {

using examples::Corpus;
using examples::SharedCounts;
using latent::Index;
using latent::require;
using Team = std::shared_ptr<const latent::Team>;
using Model = latent::TopicModel<float>;

struct Settings {
  std::vector<std::string> inputs;
  std::string cache;
  Index megabytes = 256;
  examples::OutputOptions output;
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

/// Of this rank's documents.
latent::Table<float> proportions_table(const Model& model, const Corpus& corpus, const SharedCounts& counts,
                                       const latent::Run& run) {
  latent::Table<float> table{.values = latent::infer_proportions(model, counts, {.run = run})};
  for (Index j = 0; j < model.topics.rows(); ++j) table.column_names.push_back("topic " + topic_name(model, j));
  for (Index i = counts.team().before(counts.rows()); std::ssize(table.row_names) < counts.rows(); ++i) {
    table.row_names.push_back(corpus.document_names.empty() ? "document " + std::to_string(i + 1)
                                                            : corpus.document_names[i]);
  }
  return table;
}

/// Several ranks each write a file, with their number in its name.
std::vector<std::string> rank_files(const std::filesystem::path& file, const latent::Team& team) {
  if (team.size() == 1) return {file.filename()};
  std::vector<std::string> names(team.size());
  for (Index rank = 0; rank < team.size(); ++rank)
    names[rank] = latent::concat(file.stem().string(), '.', rank, file.extension().string());
  return names;
}

/// A folder that the library saved has no list of results. Its model may be replaced all the same.
bool is_of_saved_model(const std::filesystem::path& file) try {
  const std::string name = file.filename();
  std::string top;
  if (name.starts_with("proportions.")) std::getline(std::ifstream(file), top);
  return (name == "topics.npy" || name == "vocabulary.txt" || name == "model.txt" || top.starts_with(",\"topic 1 [")) &&
         latent::load_topics<float>(file.parent_path()).topics.size() > 0;
} catch (const latent::InvalidInput&) {
  return false;
}

Corpus load_corpus(const Settings& settings, const Model& known, const latent::Team& team) {
  examples::CorpusOptions reading = settings.reading;
  reading.known_words = known.topics.cols();
  const auto& [inputs, cache] = std::tie(settings.inputs, settings.cache);
  if (settings.planted) return {latent::planted_topics<float>({.topics = settings.k}).counts};
  if (inputs.size() == 1 && cache.empty() && !examples::is_csr_folder(inputs[0]))
    return examples::read_corpus(inputs[0], reading);
  return examples::open_shards(inputs, cache.empty() ? "topics-shards" : cache, reading, team);
}

/// Runs work() on all ranks. Its errors are put down to the input, if there is just one.
template <std::invocable Work>
auto on_corpus(const Settings& settings, const latent::Team& team, const Work& work) {
  if (settings.inputs.size() != 1) return team.together(work);
  return latent::naming_file(settings.inputs[0], [&] { return team.together(work); });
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

Model fit_model(Corpus& corpus, const Settings& settings, const Model& previous, const Team& team) {
  const std::vector<Index> anchors = prepare_vocabulary(corpus, settings);
  const bool by_name = !corpus.vocabulary.empty() && !previous.vocabulary.empty();
  if (!settings.warm_start.empty() && !by_name) follow_numbering(corpus, previous);
  const SharedCounts counts = examples::share_out(corpus, settings.megabytes << 20, team);
  double tokens = 0;
  counts.for_each_chunk([&](const auto& chunk, Index) { tokens += chunk.stored({0, chunk.rows()}).sum(); });
  std::cout << latent::total_rows(counts) << " documents, " << counts.cols() << " words, "
            << std::llround(team->total(tokens)) << " tokens\n";

  const examples::FitTimer timer;
  Model model = settings.warm_start.empty()
                    ? latent::fit_topics(counts, settings.k, {.anchors = anchors, .run = settings.run})
                : by_name ? latent::refit_topics(previous, counts, corpus.vocabulary, {.run = settings.run})
                          : latent::polish_topics(counts, previous, {.run = settings.run});
  if (settings.warm_start.empty()) model.vocabulary = corpus.vocabulary;
  timer.finish(model.report);
  return model;
}

void fit(const Settings& settings, const Team& team) {
  const Model previous = team->together(
      [&] { return settings.warm_start.empty() ? Model{} : latent::load_topics<float>(settings.warm_start); });
  Corpus corpus = team->together([&] { return load_corpus(settings, previous, *team); });
  const std::vector<std::string> proportions = rank_files("proportions.csv", *team);
  std::vector<std::string> names{"topics.npy", "vocabulary.txt", "model.txt"};
  names.insert(names.end(), proportions.begin(), proportions.end());
  const examples::OutputOptions output{settings.output.path.empty() ? "topics-model" : settings.output.path,
                                       settings.output.force};
  auto results = examples::Results::in_folder("topics", output, names, is_of_saved_model);
  const Model model = on_corpus(settings, *team, [&] { return fit_model(corpus, settings, previous, team); });
  print_topics(model, settings);

  team->together([&] {
    if (team->rank() == 0) latent::stage_topics(results.staged(), output.path, model);
    const auto table = proportions_table(model, corpus, examples::share_out(corpus, 0, team), settings.run);
    results.add(proportions[team->rank()], [&](std::ostream& out) { latent::write_csv(out, table); });
  });
  std::cout << '\n';
  results.commit(*team);
}

void apply(const Settings& settings, const Team& team) {
  const Model model = team->together([&] { return latent::load_topics<float>(settings.apply); });
  Corpus corpus = team->together([&] { return load_corpus(settings, model, *team); });
  const examples::OutputOptions output{settings.output.path.empty() ? "proportions.csv" : settings.output.path,
                                       settings.output.force};
  const std::vector<std::string> names = rank_files(output.path, *team);
  auto results = examples::Results::in_file("topics", output, names);
  const bool in_memory = corpus.shards.empty();
  const latent::Table<float> table = on_corpus(settings, *team, [&] {
    if (corpus.vocabulary.empty() || model.vocabulary.empty()) {
      follow_numbering(corpus, model);
    } else if (corpus.vocabulary != model.vocabulary) {
      require(in_memory, "the shards' vocabulary is not the model's, but must be");
      examples::use_vocabulary(corpus, model.vocabulary);
    }
    require(!in_memory || corpus.counts.nonZeros() > 0, "has no word that the model knows");
    return proportions_table(model, corpus, examples::share_out(corpus, 0, team), settings.run);
  });

  constexpr Index documents_shown = 20;
  for (Index i = 0; i < std::min(documents_shown, table.values.rows()); ++i) {
    std::cout << table.row_names[i] << ':';
    const bool known = !in_memory || corpus.counts.row(i).nonZeros() > 0;
    for (const Index j : latent::top_indices(table.values.row(i).cast<double>(), known ? 3 : 0)) {
      std::cout << "  " << std::lround(100 * table.values(i, j)) << "% " << table.column_names[j];
    }
    std::cout << (known ? "\n" : "  no known words\n");
  }
  team->together([&] { results.add(names[team->rank()], [&](std::ostream& out) { latent::write_csv(out, table); }); });
  results.commit(*team);
}

void run(const Settings& settings, const Team& team) {
  require(settings.planted || !settings.inputs.empty(), "name a file or folder to read (see --help)");
  settings.apply.empty() ? fit(settings, team) : apply(settings, team);
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("topics")->description("Finds the topics of a corpus, or applies saved topics to new text.");
  auto* input = app.add_option(
      "input", s.inputs,
      "A count file, a 10x folder, text or a table with a document a line, or a folder of text files; .gz too. "
      "Or shards, which stay on disk: UCI or LDA-C files, or folders of CSR arrays");
  app.add_option("--cache", s.cache, "Shards: the folder to convert them into (topics-shards); makes one file a shard");
  app.add_option("--memory", s.megabytes, "Shards: megabytes of counts that each rank holds")
      ->check(CLI::Range(0, 1 << 30))
      ->capture_default_str();
  app.add_flag("--planted", s.planted, "Use a corpus drawn from known topics instead")->excludes(input);
  auto* k = app.add_option("-k,--topics", s.k, "Number of topics")->capture_default_str();
  examples::add_output_options(app, s.output,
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
  examples::add_table_options(app, s.reading.table);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  std::optional<examples::Ranks> ranks;  // outlives the error message, which the first rank prints
  return examples::run_program(
      argc, argv,
      [&](CLI::App& app) {
        declare_options(app, settings);
        ranks.emplace();
      },
      [&] { run(settings, ranks.value().team()); });
}
