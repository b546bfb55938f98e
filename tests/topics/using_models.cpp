#include <latent/linalg/detail/gemm.hpp>
#include <latent/topics.hpp>

#include "support/testing.hpp"
#include "topics/fixtures.hpp"

namespace latent {
namespace {

TEST_CASE("With disjoint topics the proportions are the smoothed shares of the tokens") {
  TopicModel<double> model{.topics = Matrix<double>{{0.5, 0.5, 0, 0}, {0, 0, 1, 0}}, .priors = {.alpha = 0.5}};
  const Matrix<double> counts{{2, 4, 3, 0}, {0, 0, 0, 0}, {0, 0, 1, 9}};
  CHECK(max_difference(infer_proportions(model, counts), Matrix<double>{{0.65, 0.35}, {0.5, 0.5}, {0.25, 0.75}}) <
        1e-6);
  model.priors.background = 1;
  CHECK(std::abs(infer_proportions(model, counts)(0, 0) - 6.5 / 19) < 1e-6);
  CHECK(infer_proportions(model, Matrix<double>(0, 4)).rows() == 0);

  CHECK_REJECTS("counts has 3 columns", infer_proportions(model, Matrix<double>(counts.leftCols(3))));
  CHECK_REJECTS("counts(0, 0) is -2", infer_proportions(model, Matrix<double>(-counts)));
  CHECK_REJECTS("a token is 4", infer_proportions(model, std::vector<Index>{4}));
  model.topics(1, 2) = not_a_number;
  CHECK_REJECTS("column 2", infer_proportions(model, counts));
}

TEST_CASE("Overlapping topics are unmixed, alike in a batch and one document at a time") {
  const auto planted = planted_topics({.documents = 30, .words = 100, .topics = 18});
  const TopicModel<double> model{.topics = planted.topics};
  const RowVector<double> truth = Random(1).dirichlet(18, 1);
  const Matrix<double> long_document = 1e6 * detail::multiply(truth, planted.topics);
  CHECK(max_difference(infer_proportions(model, long_document, {.max_iterations = 3000, .tolerance = 1e-7}), truth) <
        1e-3);

  const Matrix<double> batch = infer_proportions(model, planted.counts);
  std::vector<Index> tokens;
  for (SparseMatrix<double>::InnerIterator entry(planted.counts, 7); entry; ++entry) {
    tokens.insert(tokens.begin(), static_cast<std::size_t>(entry.value()), entry.col());
  }
  CHECK(max_difference(infer_proportions(model, tokens).transpose(), batch.row(7)) == 0);
  CHECK(max_difference(infer_proportions(model, planted.counts.row(7)), batch.row(7)) == 0);
}

TEST_CASE("Partner topics correlate, and others do not") {
  const auto planted = planted_topics(
      {.documents = 300, .words = 100, .topics = 6, .concentration = 10, .correlation = 0.9, .anchor_mass = 0.5});
  const Matrix<double> correlations = topic_correlations(TopicModel<double>{.topics = planted.topics}, planted.counts);
  CHECK(max_difference(correlations, correlations.transpose()) < 1e-14);
  for (Index i = 0; i < 6; ++i) {
    for (Index j = 0; j < i; ++j) CHECK((i / 2 == j / 2 ? correlations(i, j) > 0.5 : correlations(i, j) < -0.2));
  }
  CHECK(topic_correlations(TopicModel<double>{.topics = planted.topics.topRows(1)}, planted.counts)(0, 0) == 1);
}

TEST_CASE("Distinctiveness demotes a word that every topic uses") {
  const TopicModel<double> model{.topics = Matrix<double>{{0.5, 0.4, 0.1, 0}, {0.5, 0, 0.5, 0}}};
  CHECK(top_words(model, 2) == std::vector<std::vector<Index>>{{0, 1}, {0, 2}});
  CHECK(top_words(model, 9, Ranking::distinctiveness) == std::vector<std::vector<Index>>{{1, 0, 2, 3}, {2, 0, 1, 3}});
}

TEST_CASE("Scores match values worked out from their definitions") {
  const TopicModel<double> model{.topics = Matrix<double>{{0.6, 0.4, 0, 0}, {0, 0, 0.7, 0.3}, {0.5, 0, 0.5, 0}}};
  const Matrix<double> counts{{1, 2, 0, 0}, {3, 1, 0, 1}, {1, 0, 0, 1}, {0, 0, 5, 1}};
  const Eigen::Vector3d npmi(std::log(0.5 / (0.75 * 0.5)) / std::log(2), std::log(0.25 / (0.25 * 0.75)) / std::log(4),
                             -1);
  CHECK(max_difference(topic_npmi(model, counts, 2), npmi) < 1e-15);
  CHECK(topic_diversity(model, 2) == 4.0 / 6);

  // The tokens are 0 0 0 1, so 0 and 1 are scored; word 2 is unseen in training.
  const TopicModel<double> single{.topics = Matrix<double>{{0.75, 0.25, 0}}};
  const double perplexity = held_out_perplexity(single, Matrix<double>{{1, 1, 0}}, Matrix<double>{{3, 1, 4}});
  CHECK(std::abs(perplexity - 1 / std::sqrt(0.7475 * 0.2525)) < 1e-12);
  CHECK_REJECTS("two known tokens", held_out_perplexity(single, Matrix<double>{{1, 1, 0}}, Matrix<double>{{1, 0, 4}}));
}

TEST_CASE("Comparing topic counts points to the planted one") {
  const Matrix<double> counts = small_corpus(205).counts;
  const CorpusSplit<double> split = hold_out(counts);
  CHECK(split.training.rows() == 185);
  CHECK(max_difference(Matrix<double>(split.held_out), counts(Eigen::seq(9, 204, 10), Eigen::seqN(0, 120))) == 0);
  CHECK(max_difference(Matrix<double>(split.training).row(9), counts.row(10)) == 0);

  const auto results = compare_topic_counts(split.training, split.held_out, {3, 8, 5});
  REQUIRE(results.size() == 3);
  CHECK(results[2].scores.perplexity < 0.9 * results[0].scores.perplexity);
  CHECK(results[1].model.report.status == Status::assumption_violated);
  CHECK(results[2].model.report.status == Status::converged);
  CHECK(topic_error(fit_topics(split.training, 5).topics, results[2].model.topics) < 0.01);
}

TEST_CASE("A warm start keeps the topics' order when words come, go and move") {
  const auto planted = small_corpus(800);
  const Matrix<double> counts = planted.counts;
  const std::vector<std::string> words = numbered_words(120);
  TopicModel<double> yesterday = fit_topics(Matrix<double>(counts.topLeftCorner(400, 100)), 5, {.anchors = {0}});
  yesterday.vocabulary.assign(words.begin(), words.begin() + 100);

  // Today the first five words, an anchor among them, are gone; twenty are new; and the order is reversed.
  const Matrix<double> reversed = counts.bottomRightCorner(400, 115).rowwise().reverse();
  const TopicModel<double> today = refit_topics(yesterday, reversed, {words.rbegin(), words.rend() - 5});
  check_sound(today, 5, 115);
  CHECK(today.report.status == Status::converged);
  CHECK(today.vocabulary[today.anchors[1]] == yesterday.vocabulary[yesterday.anchors[1]]);

  Matrix<double> truth = planted.topics.rightCols(115).rowwise().reverse();
  truth.array().colwise() /= Eigen::ArrayXd(truth.rowwise().sum());
  const Matching matching = match_rows(truth, today.topics, Distance::total_variation);
  CHECK(matching.rows == match_rows(planted.topics.leftCols(100), yesterday.topics, Distance::angle).rows);
  CHECK(matching.distances.maxCoeff() < 0.1);

  std::vector<std::string> strangers = numbered_words(235);
  strangers.erase(strangers.begin(), strangers.begin() + 120);
  const TopicModel<double> unrelated = refit_topics(yesterday, reversed, strangers, {.max_iterations = 3});
  CHECK(unrelated.report.status == Status::assumption_violated);
  check_sound(unrelated, 5, 115);
  CHECK_REJECTS("twice", refit_topics(yesterday, reversed, std::vector<std::string>(115, "same")));
}

}  // namespace
}  // namespace latent
