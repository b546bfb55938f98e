// Predicts the ratings that users have not given, and recommends items.
#include <iomanip>
#include <iostream>
#include <latent/completion/complete_matrix.hpp>
#include <latent/completion/use_model.hpp>
#include <latent/io/write_csv.hpp>

#include "support/apply.hpp"
#include "support/pairs.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using Model = latent::CompletedMatrix<double>;
using latent::csv_text;

struct Settings {
  std::string input;
  std::string apply;
  std::string queries;
  examples::OutputOptions output{"completed"};
  Index rank = 0;
  Index top = 10;
  examples::TableOptions table;
  latent::CompletionOptions fit;
};

struct Ratings {
  examples::Ids users;
  examples::Ids items;
  latent::SparseMatrix<double> matrix;
};

/// The last row and column are empty, and stand for any name that has no rating.
Ratings gather(const examples::PairList& known, Ratings ratings = {}) {
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(known.pairs.size());
  for (const auto& pair : known.pairs)
    entries.emplace_back(ratings.users.add(pair.first), ratings.items.add(pair.second), pair.value);
  std::cout << entries.size() << " ratings by " << ratings.users.names.size() << " users of "
            << ratings.items.names.size() << " items\n";
  latent::SparseMatrix<double> counts(std::ssize(ratings.users.names) + 1, std::ssize(ratings.items.names) + 1);
  ratings.matrix = counts;
  ratings.matrix.setFromTriplets(entries.begin(), entries.end());
  for (auto& entry : entries) entry = {entry.row(), entry.col(), 1};
  counts.setFromTriplets(entries.begin(), entries.end());
  ratings.matrix.coeffs() /= counts.coeffs();
  if (const Index repeats = std::ssize(entries) - counts.nonZeros(); repeats > 0)
    std::cout << repeats << " ratings repeat a user and an item, and were averaged.\n";
  return ratings;
}

/// Within the rating scale, if there is one. An exact table of whole numbers is none.
double predicted_rating(const Model& model, Index user, Index item) {
  const latent::Vector<double>& levels = model.report.levels;
  const double prediction = model.predict(user, item);
  return levels.size() > 0 && model.ridge > 0 ? std::clamp(prediction, levels.minCoeff(), levels.maxCoeff())
                                              : prediction;
}

void write_recommendations(std::ostream& out, const Ratings& ratings, const Model& model, Index top) {
  out << "user,item,prediction\n";
  for (Index user = 0; user < std::ssize(ratings.users.names); ++user) {
    const auto [rated, values, size] = latent::rows_of(ratings.matrix).view().row(user);
    std::vector<Index> known(rated, rated + size);
    known.push_back(ratings.matrix.cols() - 1);
    for (const Index item : latent::top_columns(model, user, top, known)) {
      out << csv_text(ratings.users.names[user]) << ',' << csv_text(ratings.items.names[item]) << ','
          << predicted_rating(model, user, item) << '\n';
    }
  }
}

void write_predictions(std::ostream& out, const Ratings& ratings, const Model& model,
                       const examples::PairList& queries) {
  out << "user,item,prediction\n";
  const auto number = [](const examples::Ids& ids, const std::string& name) {
    return ids.numbers.contains(name) ? ids.numbers.at(name) : std::ssize(ids.names);
  };
  double squares = 0;
  Index unseen = 0;
  for (const auto& [user, item, value, line] : queries.pairs) {
    const double prediction = predicted_rating(model, number(ratings.users, user), number(ratings.items, item));
    unseen += Index{!ratings.users.numbers.contains(user) || !ratings.items.numbers.contains(item)};
    squares += (prediction - value) * (prediction - value);
    out << csv_text(user) << ',' << csv_text(item) << ',' << latent::shortest(prediction) << '\n';
  }
  if (unseen > 0)
    std::cout << unseen << " queries have a user or an item with no rating, which is taken to be typical.\n";
  if (queries.has_values)
    std::cout << "RMSE on the queries: " << std::sqrt(squares / static_cast<double>(queries.pairs.size())) << '\n';
}

latent::Table<double> factor_table(const latent::Matrix<double>& factors, const latent::Vector<double>& biases,
                                   const examples::Ids& ids) {
  latent::Table<double> table{biases.replicate(1, 1 + factors.cols()), {"bias"}, ids.names};
  table.values.rightCols(factors.cols()) = factors;
  table.values.conservativeResize(std::ssize(ids.names), Eigen::NoChange);
  for (Index r = 1; r <= factors.cols(); ++r) table.column_names.push_back("factor " + std::to_string(r));
  return table;
}

examples::PairList read_ratings(const Settings& settings) {
  examples::PairList known = examples::read_pairs(settings.input, settings.table);
  latent::require(known.has_values, settings.input, ": must have a user, an item and a rating in each row");
  return known;
}

void complete(const Settings& settings) {
  const examples::PairList known = read_ratings(settings);
  const examples::PairList queries =
      settings.queries.empty() ? examples::PairList() : examples::read_pairs(settings.queries, settings.table, &known);
  std::vector<std::string> names{"recommendations.csv", "users.csv", "items.csv"};
  if (!queries.pairs.empty()) names.emplace_back("predictions.csv");
  auto results = examples::Results::in_folder("complete", settings.output, examples::with_model_files<Model>(names));
  const Ratings ratings = gather(known);
  const Index rank = settings.rank > 0
                         ? settings.rank
                         : std::clamp<Index>(std::min(ratings.matrix.rows(), ratings.matrix.cols()) / 3, 1, 10);
  const examples::FitTimer timer;
  const Model model =
      latent::naming_file(settings.input, [&] { return latent::complete_matrix(ratings.matrix, rank, settings.fit); });
  timer.finish(model.report);
  std::cout << std::setprecision(4) << "Ridge " << model.ridge << "; RMSE " << model.report.residual
            << " on the ratings";
  if (!settings.fit.ridge) std::cout << ", and " << model.report.validation_error << " on a held-out tenth";
  std::cout << '\n';

  examples::add_model(results, model, ratings.items.names);
  results.add("recommendations.csv",
              [&](std::ostream& out) { write_recommendations(out, ratings, model, settings.top); });
  results.add("users.csv", [&](std::ostream& out) {
    latent::write_csv(out, factor_table(model.row_factors, model.row_biases.array() + model.mean, ratings.users));
  });
  results.add("items.csv", [&](std::ostream& out) {
    latent::write_csv(out, factor_table(model.column_factors, model.column_biases, ratings.items));
  });
  if (!queries.pairs.empty())
    results.add("predictions.csv", [&](std::ostream& out) { write_predictions(out, ratings, model, queries); });
  results.commit();
}

void apply_model(const Settings& settings) {
  const auto model = latent::load_model<Model>(settings.apply);
  examples::Ids items;
  const examples::Labels labels = examples::load_labels(settings.apply);
  for (const std::string& name : labels.names) items.add(name);
  latent::require(std::ssize(items.names) + 1 == model.column_factors.rows(), settings.apply,
                  ": was not written by this program, so its items have no names");
  examples::PairList known = read_ratings(settings);
  auto results = examples::applied_results("complete", settings.output, "recommendations.csv");
  // A user whose items are all unknown is taken to be typical.
  examples::Ids users;
  for (const auto& pair : known.pairs) users.add(pair.first);
  const auto unknown =
      std::erase_if(known.pairs, [&](const auto& pair) { return !items.numbers.contains(pair.second); });
  if (unknown > 0) std::cout << "Set aside " << unknown << " ratings of items that the model does not know.\n";
  latent::require(!known.pairs.empty(), settings.input, ": has no item that the model knows");
  const Ratings ratings = gather(known, {users, items, {}});
  const Model theirs = latent::naming_file(
      settings.input, [&] { return latent::complete_rows(model, ratings.matrix, settings.fit.run); });
  results.add([&](std::ostream& out) { write_recommendations(out, ratings, theirs, settings.top); });
  results.commit();
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("complete")->description("Predicts missing ratings with a model of low rank.");
  app.add_option("ratings", s.input, "A CSV or TSV of user, item and rating, or Matrix Market; .gz too")->required();
  app.add_option("-k,--rank", s.rank, "Number of factors (default: 10, or fewer for a tiny table)")
      ->check(CLI::PositiveNumber);
  app.add_option("--predict", s.queries, "A file of users and items to predict; with ratings, their error is shown");
  app.add_option("--top", s.top, "Items to recommend to each user")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  app.add_option("--ridge", s.fit.ridge, "Default: chosen by validation");
  examples::add_table_options(app, s.table);
  examples::add_output_options(app, s.output);
  examples::add_apply_option(app, s.apply, "recommendations for these users", {"-k", "--ridge", "--predict"});
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); },
      [&] { settings.apply.empty() ? complete(settings) : apply_model(settings); });
}
