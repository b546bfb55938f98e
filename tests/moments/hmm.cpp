#include <latent/core/detail/pick_rows.hpp>
#include <latent/moments.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <list>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Likelihood, posteriors and Viterbi agree with a sum over all paths") {
  const std::vector<int> symbols{2, 0, 1, 1};
  for (const Index k : {1, 2, 3, 5}) {
    const Hmm model = planted_hmm(k, 3, k);
    const Matrix<Index> paths = detail::all_indices(Shape(4, k));
    Vector<double> chances(paths.rows());
    Matrix<double> posteriors = Matrix<double>::Zero(4, k);
    for (Index p = 0; p < paths.rows(); ++p) {
      chances[p] = model.initial[paths(p, 0)];
      for (Index t = 0; t < 4; ++t)
        chances[p] *=
            model.emissions(paths(p, t), symbols[t]) * (t > 0 ? model.transitions(paths(p, t - 1), paths(p, t)) : 1);
      for (Index t = 0; t < 4; ++t) posteriors(t, paths(p, t)) += chances[p];
    }
    CHECK(std::abs(log_likelihood(model, symbols) - std::log(chances.sum())) < 1e-12);
    CHECK(max_difference(state_posteriors(model, symbols), posteriors / chances.sum()) < 1e-12);
    const std::vector<Index> best = viterbi(model, symbols);
    CHECK(std::ranges::equal(best, paths.row(std::ranges::max_element(chances) - chances.begin())));

    const std::list<std::vector<int>> several{symbols, {}, symbols};
    CHECK(std::abs(log_likelihood(model, several) - 2 * std::log(chances.sum())) < 1e-12);
    CHECK(viterbi(model, several) == std::vector<std::vector<Index>>{best, {}, best});
  }
}

TEST_CASE("An HMM is learned from one sequence or many, with unused symbols among them") {
  const Hmm truth{Vector<double>{{1, 0}}, Matrix<double>{{0.9, 0.1}, {0.3, 0.7}},
                  Matrix<double>{{0.8, 0, 0.2, 0, 0}, {0, 0, 0.1, 0.9, 0}}};
  std::vector<std::vector<Index>> many(60);
  for (int i = 0; i < 60; ++i) many[i] = sample(truth, 20, {.seed = i}).symbols;
  const std::vector<Index> one = sample(truth, 1200).symbols;
  const Hmm from_many = fit_hmm(many, 2, {.alphabet = 5});
  for (const Hmm& model : {fit_hmm(one, 2, {.alphabet = 5}), from_many, polish_hmm(one, from_many)}) {
    CHECK(model.report.status == Status::converged);
    CHECK(max_difference(model.emissions, truth.emissions) < 0.06);
    CHECK(max_difference(model.transitions, truth.transitions) < 0.07);
    CHECK(model.emissions.col(1).maxCoeff() < 1e-7);
    CHECK(std::isfinite(log_likelihood(model, std::vector{4, 1})));
  }
  CHECK(from_many.initial[0] > 0.95);
  CHECK(std::abs(1200 * from_many.report.log_likelihood - log_likelihood(from_many, many)) < 1e-8);

  CHECK(std::isinf(log_likelihood(truth, std::vector{3})));
  CHECK_REJECTS("probability 0", viterbi(truth, std::vector{3}));
  CHECK_REJECTS("symbol 1 of sequence 0 is 5, but must be between 0 and 4", log_likelihood(truth, std::vector{0, 5}));
}

TEST_CASE("A state that falls far behind is not lost where nothing leads back into it") {
  const Hmm model{Vector<double>{{1, 0}}, Matrix<double>{{0.99, 0.01}, {0, 1}}, Matrix<double>{{0.9, 0.1}, {0.1, 0.9}}};
  std::vector<int> symbols(1400);
  std::fill_n(symbols.begin(), 400, 1);
  // To stay in the first state throughout, or for all but the last few steps.
  const double staying = 400 * std::log(0.1) + 1000 * std::log(0.9) + 1399 * std::log(0.99);
  CHECK(std::abs(log_likelihood(model, symbols) - staying - std::log1p(0.01 / (0.99 * 9 - 1))) < 1e-9);
  CHECK(std::abs(state_posteriors(model, symbols)(700, 0) - 1) < 1e-12);
}

TEST_CASE("Nine states from left to right are found in short sequences", "[.large]") {
  int successes = 0;
  for (int seed = 100; seed < 120; ++seed) {
    Hmm truth = planted_hmm(9, 100, seed);
    truth.initial = Vector<double>::Unit(9, 0);
    truth.transitions = 0.55 * Matrix<double>::Identity(9, 9);
    truth.transitions.diagonal(1).setConstant(0.45);
    truth.transitions(8, 8) = 1;
    std::vector<std::vector<Index>> sequences(1000);
    for (int i = 0; i < 1000; ++i) sequences[i] = sample(truth, 20, {.seed = 1000 * seed + i}).symbols;
    const Hmm model = fit_hmm(sequences, 9, {.alphabet = 100});
    const double shortfall = 20000 * (polish_hmm(sequences, truth).report.log_likelihood - model.report.log_likelihood);
    successes +=
        model.report.status == Status::converged && shortfall < 20 && hmm_errors(truth, model).first < 0.2 ? 1 : 0;
  }
  CHECK(successes >= 19);
}

TEST_CASE("The number of states is chosen, and a wrong one gets a finding that says which way", "[.large]") {
  const std::vector<Index> symbols = sample(planted_hmm(5, 20, 1), 20000).symbols;
  CHECK(compare_hmms(symbols).model.initial.size() == 5);
  CHECK(fit_hmm(symbols, 5).report.findings.empty());
  CHECK(fit_hmm(symbols, 3).report.has(FindingCode::too_few_components));
  CHECK(fit_hmm(symbols, 7).report.has(FindingCode::too_many_components));

  std::vector<int> cycle(1200);
  for (int t = 5; t < 1200; t += 6) cycle[t] = 1;
  CHECK(compare_hmms(cycle).model.initial.size() == 6);
}

TEST_CASE("A state that is visited a hundred times in 20,000 is still counted", "[.large]") {
  Hmm truth = planted_hmm(3, 60, 2);
  Random random(2);
  for (Index j = 0; j < 3; ++j) truth.emissions.row(j) = random.dirichlet(60, 0.1);  // well apart
  truth.transitions = Matrix<double>{{0.9, 0.099, 0.001}, {0.099, 0.9, 0.001}, {0.1, 0.1, 0.8}};
  CHECK(compare_hmms(sample(truth, 20000).symbols).model.initial.size() == 3);
}

TEST_CASE("Independent symbols are not taken for two states", "[.large]") {
  int flagged = 0;
  for (int seed = 0; seed < 20; ++seed) {
    const std::vector<Index> symbols = sample(planted_hmm(1, 4 + seed, seed), 5000).symbols;
    flagged += fit_hmm(symbols, 2).report.status == Status::assumption_violated &&
                       compare_hmms(symbols).model.initial.size() == 1
                   ? 1
                   : 0;
  }
  CHECK(flagged >= 19);

  Random random(1);
  std::vector<Index> rare(2000);
  for (Index& symbol : rare) symbol = random.below(1000);
  CHECK(fit_hmm(rare, 1).report.findings.empty());
}

TEST_CASE("Sequences without structure are reported, and bad ones refused") {
  const std::vector<Index> coin =
      sample(Hmm{Vector<double>{{1}}, Matrix<double>{{1}}, Matrix<double>{{0.4, 0.6}}}, 100).symbols;
  for (const std::vector<Index>& symbols : {coin, std::vector<Index>(30, 2), std::vector<Index>{0, 1}}) {
    const Hmm model = fit_hmm(symbols, 2, {.max_iterations = 20});
    CHECK(model.report.status == Status::assumption_violated);
    CHECK(std::isfinite(log_likelihood(model, symbols)));
  }
  CHECK(fit_hmm(coin, 1).report.status == Status::converged);
  CHECK(fit_hmm(coin, 2, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
  CHECK_REJECTS("symbol 2 of sequence 0 is -1", fit_hmm(std::vector{0, 1, -1}, 2));
  CHECK_REJECTS("is 2000000000, but must be between", fit_hmm(std::vector{0, 2000000000}, 1));
  CHECK_REJECTS("there are no symbols", fit_hmm(std::vector<int>{}, 1));
  CHECK_REJECTS("k is 3", fit_hmm(std::vector{0, 1}, 3));
  CHECK_REJECTS("row 0 of transitions sums to 2",
                sample(Hmm{Vector<double>{{1}}, Matrix<double>{{2}}, Matrix<double>{{1}}}, 1));
}

}  // namespace
}  // namespace latent
