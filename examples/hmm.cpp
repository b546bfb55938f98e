// Finds hidden states in sequences of characters or words, and decodes them.
#include <iomanip>
#include <iostream>
#include <latent/core/top_indices.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/moments/compare_hmms.hpp>
#include <latent/moments/use_hmm.hpp>
#include <ranges>

#include "support/apply.hpp"
#include "support/program.hpp"
#include "support/results.hpp"
#include "support/symbols.hpp"

namespace {

using latent::Index;

struct Settings {
  std::string input;
  std::string apply;
  examples::OutputOptions output{"hmm"};
  Index k = 0;
  Index max_states = latent::HmmComparisonOptions().max_states;
  examples::SymbolOptions reading;
  latent::HmmOptions fit;
};

latent::Hmm fit_by_score(const examples::Symbols& symbols, const Settings& settings) {
  auto [model, fits] =
      latent::compare_hmms(symbols.sequences, {.max_states = settings.max_states, .run = settings.fit.run});
  examples::clear_progress();
  std::cout << "states       score\n";
  for (const latent::HmmScore& fit : fits) {
    std::cout << std::setw(6) << fit.states << std::setw(12) << std::lround(fit.score)
              << (fit.is_sound ? "" : "  " + fit.report.message) << '\n';
  }
  std::cout << "Taking " << model.initial.size() << "; -k sets another number.\n";
  return std::move(model);
}

void print_states(const latent::Hmm& model, const std::vector<std::string>& names) {
  constexpr Index most_shown = 12;
  std::cout << std::fixed << std::setprecision(5) << "Log-likelihood " << model.report.log_likelihood
            << " a symbol, from the " << to_string(model.report.start) << " start\n"
            << std::setprecision(2);
  for (Index j = 0; j < model.initial.size(); ++j) {
    std::cout << "state " << j << ": stays with probability " << model.transitions(j, j) << "; emits";
    for (const Index symbol : latent::top_indices(model.emissions.row(j), most_shown)) {
      if (model.emissions(j, symbol) >= 0.005)
        std::cout << ' ' << std::quoted(names[symbol]) << ' ' << model.emissions(j, symbol);
    }
    std::cout << '\n';
  }
}

void write_states(std::ostream& out, const latent::Hmm& model, const examples::Symbols& symbols) {
  for (const std::vector<Index>& path : latent::viterbi(model, symbols.sequences)) {
    for (Index t = 0; t < std::ssize(path); ++t) out << (t > 0 ? " " : "") << path[t];
    out << '\n';
  }
}

void save(const latent::Hmm& model, const examples::Symbols& symbols, const examples::SymbolOptions& reading,
          examples::Results& results) {
  const auto emissions = examples::numbered_table(model.emissions.transpose(), "state", 0, symbols.names);
  examples::add_model(results, model, symbols.names, latent::concat(reading.words, ' ', reading.keep_case));
  results.add("emissions.csv", [&](std::ostream& out) { latent::write_csv(out, emissions); });
  results.add("states.txt", [&](std::ostream& out) { write_states(out, model, symbols); });
  results.commit();
}

void fit_and_save(const Settings& settings) {
  const examples::Symbols symbols = examples::read_symbols(settings.input, settings.reading);
  auto results = examples::Results::in_folder("hmm", settings.output,
                                              examples::with_model_files<latent::Hmm>({"emissions.csv", "states.txt"}));
  const latent::Hmm model = latent::naming_file(settings.input, [&] {
    Index length = 0;
    for (const std::vector<int>& sequence : symbols.sequences) length += std::ssize(sequence);
    std::cout << length << " symbols of " << symbols.names.size() << " kinds, in " << symbols.sequences.size()
              << (symbols.sequences.size() == 1 ? " sequence\n" : " sequences\n");
    const examples::FitTimer timer;
    latent::Hmm fitted =
        settings.k > 0 ? latent::fit_hmm(symbols.sequences, settings.k, settings.fit) : fit_by_score(symbols, settings);
    timer.finish(fitted.report);
    return fitted;
  });
  print_states(model, symbols.names);
  save(model, symbols, settings.reading, results);
}

void apply_model(Settings settings) {
  const auto model = latent::load_model<latent::Hmm>(settings.apply);
  const examples::Labels labels = examples::load_labels(settings.apply);
  const std::vector<std::string>& known = labels.names;
  std::istringstream(labels.settings) >> settings.reading.words >> settings.reading.keep_case;
  examples::Symbols symbols = examples::read_symbols(settings.input, settings.reading);
  auto results = examples::applied_results("hmm", settings.output, "states.txt");
  latent::naming_file(settings.input, [&] {
    std::vector<int> numbers;
    for (const std::string& name : symbols.names) {
      // A model that the library saved knows its symbols by their numbers.
      const Index number =
          known.empty() ? latent::parse<Index>(name).value_or(-1) : std::ranges::find(known, name) - known.begin();
      latent::require(0 <= number && number < model.emissions.cols(), "the model does not know the symbol ",
                      latent::excerpt(name));
      numbers.push_back(static_cast<int>(number));
    }
    for (int& symbol : symbols.sequences | std::views::join) symbol = numbers[symbol];
    std::cout << "Log-likelihood " << latent::log_likelihood(model, symbols.sequences, settings.fit.run) << '\n';
    results.add([&](std::ostream& out) { write_states(out, model, symbols); });
  });
  results.commit();
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("hmm")->description("Fits a hidden Markov model to sequences of symbols, and decodes their states.");
  app.add_option("input", s.input, "Text with a sequence on each line, a table, or FASTA; .gz too")->required();
  app.add_option("-k,--states", s.k, "Number of hidden states (default: chosen from the data)")
      ->check(CLI::Range(1, 1000));
  app.add_option("--max-states", s.max_states, "The most that are compared")->capture_default_str();
  app.add_flag("--words", s.reading.words,
               "Symbols are words or numbers between blanks, commas or semicolons, not characters");
  app.add_flag("--join", s.reading.join, "The lines are one sequence");
  app.add_flag("--keep-case", s.reading.keep_case, "Capitals are symbols of their own");
  examples::add_table_options(app, s.reading.table);
  examples::add_output_options(app, s.output);
  examples::add_apply_option(app, s.apply, "the likeliest states", {"-k", "--max-states", "--words", "--keep-case"});
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); },
      [&] { settings.apply.empty() ? fit_and_save(settings) : apply_model(settings); });
}
