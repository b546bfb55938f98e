#include <latent/io/csv.hpp>
#include <latent/io/npy.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments.hpp>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Weldon's crabs give both of Pearson's solutions", "[.data]") {
  const Matrix<double> bins = read_csv<double>(data_file("mixtures/pearson_crabs.csv"));
  const std::vector<PearsonRoot> roots = pearson_roots(bins.col(0), bins.col(2));
  REQUIRE(roots.size() == 2);
  const auto numbers = [](const PearsonRoot& r) {
    return RowVector<double>{{r.weights[0], r.means[0], r.means[1], r.deviations[0], r.deviations[1]}};
  };
  CHECK(max_difference(numbers(roots[0]), RowVector<double>{{0.4241, 13.398, 19.303, 4.5116, 3.1094}}) < 5e-4);
  CHECK(max_difference(numbers(roots[1]).head(3), RowVector<double>{{0.5330, 14.372, 19.569}}) < 5e-4);
}

TEST_CASE("Real clusters are at least as likely as scikit-learn's median, and as true", "[.data]") {
  struct Case {
    std::string name;
    Index k;
    int seeds;
    double log_likelihood;
    double agreement;
  };
  for (const Case& known : {Case{"iris", 3, 10, -1.9370, 0.904},
                            {"wine", 3, 10, -11.788, 0.897},
                            {"penguins", 3, 10, -3.3582, 0.960},
                            {"digits", 10, 2, -12.656, 0.672}}) {
    const Table<double> table = read_table<double>(data_file("mixtures/" + known.name + ".csv"));
    const bool named = !table.row_names.empty();
    Matrix<double> x = table.values.leftCols(table.values.cols() - (named ? 0 : 1));
    std::vector<Index> labels;
    labels.reserve(x.rows());
    for (Index i = 0; i < x.rows(); ++i)
      labels.push_back(named ? table.row_names[i][0] : static_cast<Index>(table.values(i, x.cols())));
    if (known.name != "digits") {
      x.rowwise() -= x.colwise().mean().eval();
      detail::normalize_columns(x);
      x *= std::sqrt(x.rows());
    }
    for (int seed = 0; seed < known.seeds; ++seed) {
      CAPTURE(known.name, seed);
      const auto model = fit_gaussian_mixture(x, known.k, {.variance_floor = 1e-6, .run = {.seed = seed}});
      CHECK(model.report.log_likelihood >= known.log_likelihood);
      CHECK(adjusted_rand_index(labels, likeliest(responsibilities(model, x))) >= known.agreement - 0.02);
    }
  }
}

TEST_CASE("Two states of English letters are the vowels and the consonants", "[.data]") {
  const std::string letters = "abcdefghijklmnopqrstuvwxyz ";
  std::vector<Index> symbols;
  for (const char c : file_text(data_file("sequences/persuasion_letters.txt")).substr(0, 50000))
    symbols.push_back(static_cast<Index>(letters.find(c)));
  for (std::int64_t seed = 0; seed < 20; ++seed) {
    const Hmm model = fit_hmm(symbols, 2, {.run = {.seed = seed}});
    const Index state = model.emissions(0, 0) > model.emissions(1, 0) ? 0 : 1;
    std::string preferred;
    for (Index s = 0; s < 27; ++s)
      preferred.append(model.emissions(state, s) > model.emissions(1 - state, s) ? 1 : 0, letters[s]);
    CHECK(preferred == "aeiou ");
    CHECK(std::abs(model.report.log_likelihood + 2.74423) < 5e-5);
  }
}

TEST_CASE("The foetus's heart is found in its mother's ECG", "[.data]") {
  const Matrix<double> leads = read_npy<double>(data_file("signals/foetal_ecg.npy"));
  for (std::int64_t seed = 0; seed < 5; ++seed) {
    const Matrix<double> sources = infer_sources(fit_ica(leads, 8, {.run = {.seed = seed}}), leads);
    const Index overlap = sources.rows() - 112;
    CHECK(detail::column_dots(sources.topRows(overlap), sources.bottomRows(overlap))
              .cwiseQuotient(detail::column_dots(sources, sources))
              .maxCoeff() >= 0.55);
  }
}

}  // namespace
}  // namespace latent
