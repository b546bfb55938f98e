#include <latent/topics/detail/collapsed_pass.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/embed_words.hpp>
#include <thread>

#include "support/testing.hpp"
#include "topics/fixtures.hpp"

namespace latent {
namespace {

TEST_CASE("Planted topics and their anchors are recovered") {
  for (int seed = 0; seed < 3; ++seed) {
    const auto planted = small_corpus(400, seed);
    const TopicModel<double> model = fit_topics(planted.counts, 5, {.run = {.seed = seed}});
    check_sound(model, 5, 120);
    CHECK(model.report.status == Status::converged);
    CHECK(model.report.rank == 5);
    const Matching matching = match_rows(planted.topics, model.topics, Distance::total_variation);
    CHECK(matching.distances.maxCoeff() < 0.09);
    for (Index j = 0; j < 5; ++j) {
      const Index anchor = model.anchors[matching.rows[j]];
      CHECK((anchor < 50 && anchor % 5 == j));
    }
  }
}

TEST_CASE("The implicit co-occurrence operator is the matrix of its definition") {
  Matrix<double> counts = small_corpus(20).counts;
  counts.row(3) = RowVector<double>::Unit(120, 7);
  counts.row(4) *= 3;
  Matrix<double> expected = Matrix<double>::Zero(120, 120);
  for (const auto& h : counts.rowwise()) {
    if (h.sum() > 1) expected += (h.transpose().lazyProduct(h) - Matrix<double>(h.asDiagonal())) / (h.sum() - 1);
  }
  const Workers workers;
  const detail::SparseSource<double> source(counts);
  const detail::CorpusSummary corpus = detail::summarize_corpus(workers, source);
  const Vector<double> ones = Vector<double>::Ones(120);
  CHECK(max_difference(detail::cooccurrence(workers, source, corpus, ones).apply(Matrix<float>::Identity(120, 120)),
                       expected) < 1e-4);
  CHECK(max_difference(corpus.word_pairs, expected.rowwise().sum()) < 1e-10);
}

TEST_CASE("A collapsed pass follows its formula") {
  const Matrix<double> counts = small_corpus(30).counts;
  const TopicPriors priors{.alpha = 0.2, .beta = 0.05, .background = 0.1};
  constexpr Index k = 19;
  Random random(1);
  const Matrix<double> nw = random.normal_matrix(120, k).cwiseMax(0);
  const Matrix<double> nd = random.normal_matrix(30, k).cwiseMax(0);
  using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
  const Row sizes = nw.colwise().sum().array() + 120 * priors.beta;
  Row alpha = Row::Constant(k, priors.alpha);
  alpha[k - 1] += priors.background * 60;

  Matrix<double> expected = Matrix<double>::Zero(120, k);
  for (Index d = 0; d < 30; ++d) {
    for (Index w = 0; w < 120; ++w) {
      Row g = Row::Zero(k);
      for (int twice = 0; twice < 2; ++twice) {
        g = ((nw.row(w).array() - g).max(0) + priors.beta) * ((nd.row(d).array() - g).max(0) + alpha) / sizes;
        g /= g.sum();
      }
      expected.row(w).array() += counts(d, w) * g;
    }
  }
  detail::TopicCounts state{k, {120, 32}, {30, 32}, RowVector<float>::Zero(32)};
  state.by_word.matrix().setZero().leftCols(k) = (nw.array() + priors.beta).cast<float>();
  state.by_document.matrix().setZero().leftCols(k) = nd.cast<float>();
  state.inverse_sizes.head(k) = sizes.inverse().cast<float>();
  const Matrix<float> sums = detail::collapsed_pass(Workers(), detail::SparseSource<double>(counts),
                                                    Vector<float>::Constant(30, 60), priors, state)
                                 .matrix();
  CHECK(max_difference(sums.leftCols(k), expected) < 1e-4);
  CHECK(sums.rightCols(32 - k).isZero(0));
}

TEST_CASE("Indices of any width give the same topics, and counts of the other scalar the same proportions") {
  const SparseMatrix<double> counts = small_corpus().counts;
  const TopicModel<double> model = fit_topics(counts, 5);
  CHECK(infer_proportions(model, counts.cast<float>()) == infer_proportions(model, counts));
  if (sizeof(Index) < 8) return;  // Eigen cannot store indices that are wider than its own
  Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t> wide = counts;
  CHECK(fit_topics(wide, 5).topics == model.topics);

  // Cut to 32 bits, this would be a fine index.
  wide.innerIndexPtr()[wide.nonZeros() - 1] += std::int64_t{1} << 32;
  CHECK_REJECTS("stores column", fit_topics(wide, 5));
}

TEST_CASE("The public stages add up to fit_topics") {
  const SparseMatrix<double> counts = small_corpus().counts;
  const WordEmbedding embedding = embed_words(counts, 5);
  const TopicModel<double> start = recover_topics(embedding, find_anchors(embedding, 5));
  CHECK(start.topics == fit_topics(counts, 5, {.polish = false}).topics);
  CHECK(polish_topics(counts, start).topics == fit_topics(counts, 5).topics);
}

TEST_CASE("Threads, storage and concurrent calls do not change the bits") {
  const SparseMatrix<double> counts =
      planted_topics({.documents = 300, .words = 700, .topics = 4, .length = 50}).counts;
  const Matrix<double> expected = fit_topics(counts, 4, {.run = {.threads = 1}}).topics;
  Matrix<double> concurrent;
  std::thread other([&] { concurrent = fit_topics(counts, 4, {.run = {.threads = 2}}).topics; });
  CHECK(fit_topics(counts, 4, {.run = {.threads = 5}}).topics == expected);
  other.join();
  CHECK(concurrent == expected);
  CHECK(fit_topics(Eigen::SparseMatrix<double>(counts), 4).topics == expected);
  CHECK(fit_topics(Eigen::MatrixXi(Matrix<double>(counts).cast<int>()), 4).topics == expected);
  CHECK(fit_topics(rows_of(counts), 4).topics == expected);
}

TEST_CASE("Given anchors lead their topics") {
  const auto planted = small_corpus();
  const TopicModel<double> model = fit_topics(planted.counts, 5, {.anchors = {3, 11}});
  const Matching matching = match_rows(planted.topics, model.topics, Distance::total_variation);
  CHECK((model.anchors[0] == 3 && model.anchors[1] == 11));
  CHECK((matching.rows[3] == 0 && matching.rows[1] == 1));
  CHECK(matching.distances.maxCoeff() < 0.09);
}

TEST_CASE("Awkward corpora give sound models") {
  const auto planted = small_corpus();
  Matrix<double> counts = planted.counts;
  double tolerance = 0.1;
  SECTION("empty and one-word documents") {
    counts.topRows(40).setZero();
    for (Index i = 0; i < 20; ++i) counts(i, 100 + i) = 1;
  }
  SECTION("duplicate documents") {
    counts.bottomRows(200) = counts.topRows(200);
    tolerance = 0.13;
  }
  SECTION("thirty documents") {
    counts = Matrix<double>(counts.topRows(30));
    tolerance = 0.4;
  }
  SECTION("fractional counts") { counts *= 0.7; }
  for (const bool polish : {false, true}) {
    const TopicModel<double> model = fit_topics(counts, 5, {.polish = polish});
    check_sound(model, 5, 120);
    CHECK(model.report.status == Status::converged);
    CHECK(topic_error(planted.topics, model.topics) < tolerance * (polish ? 1 : 1.5));
  }
}

TEST_CASE("Unused words get no probability and change nothing") {
  const Matrix<double> counts = small_corpus().counts;
  Matrix<double> padded = Matrix<double>::Zero(400, 300);
  padded.middleCols(100, 120) = counts;
  const TopicModel<double> model = fit_topics(padded, 5);
  CHECK(model.topics.leftCols(100).isZero(0));
  CHECK(topic_error(fit_topics(counts, 5).topics, model.topics.middleCols(100, 120)) < 0.01);
}

TEST_CASE("One topic is the corpus's word distribution") {
  const Matrix<double> counts = small_corpus().counts;
  const TopicModel<double> model = fit_topics(counts, 1);
  CHECK(model.report.status == Status::converged);
  CHECK(max_difference(model.topics, counts.colwise().sum() / counts.sum()) < 1e-5);
}

TEST_CASE("More topics than the data's rank is reported, with a sound model") {
  Matrix<double> counts = small_corpus().counts;
  Index k = 8;
  Index rank = 5;
  SECTION("sampled from five") {}
  SECTION("three different documents") {
    counts = Matrix<double>(counts.topRows(3).replicate(20, 1));
    rank = 3;
  }
  SECTION("one-word documents") {
    counts = Matrix<double>::Identity(120, 120);
    rank = 1;
  }
  SECTION("as many topics as words, most of them unused") {
    counts = Matrix<double>::Zero(2, 10);
    counts(0, 4) = 5;
    k = 10;
    rank = 1;
  }
  for (const bool polish : {false, true}) {
    const TopicModel<double> model = fit_topics(counts, k, {.polish = polish, .max_iterations = 10});
    check_sound(model, k, counts.cols());
    CHECK(model.report.status == Status::assumption_violated);
    CHECK(model.report.rank == rank);
  }
}

TEST_CASE("A pass of the polish conserves tokens, and is the same at every padded width") {
  const SparseMatrix<double> x = small_corpus().counts;
  const Vector<float> lengths = Vector<float>::Constant(x.rows(), 100);
  const auto pass = [&](Index width) -> Matrix<float> {
    detail::TopicCounts counts{5, {x.cols(), width}, {x.rows(), width}, RowVector<float>::Zero(width)};
    counts.by_word.matrix().setOnes().leftCols(5) += Random(1).normal_matrix(x.cols(), 5).cwiseAbs2().cast<float>();
    counts.by_document.matrix().setZero().leftCols(5) = Random(2).normal_matrix(x.rows(), 5).cwiseAbs2().cast<float>();
    counts.inverse_sizes.head(5).setConstant(1e-3F);
    return detail::collapsed_pass(Workers(), detail::SparseSource<double>(x), lengths, {}, counts).matrix().leftCols(5);
  };
  const Matrix<float> narrow = pass(16);
  CHECK(std::abs(narrow.sum() / x.sum() - 1) < 1e-5);
  for (const Index width : {32, 48, 64, 80}) CHECK(max_difference(pass(width), narrow) < 1e-5 * narrow.maxCoeff());
}

TEST_CASE("A word of vanishing weight does not spoil the polish") {
  Matrix<double> counts = small_corpus().counts;
  counts.col(0).setZero();
  counts(0, 0) = 1e-60;
  check_sound(fit_topics(counts, 5), 5, 120);
}

TEST_CASE("A fit can be cancelled at any step, or run out of passes") {
  const SparseMatrix<double> counts = small_corpus().counts;
  for (const std::string_view stage : {"eigenvectors", "anchors", "polish"}) {
    const auto progress = [&](const Progress& now) { return now.stage != stage; };
    const TopicModel<double> model = fit_topics(counts, 5, {.run = {.progress = progress}});
    CHECK(model.report.status == Status::cancelled);
    check_sound(model, 5, 120);
  }
  CHECK(fit_topics(counts, 5, {.max_iterations = 2, .tolerance = 0}).report.status == Status::iteration_limit);
}

TEST_CASE("Bad corpora and options are refused") {
  Matrix<double> counts = Matrix<double>::Ones(4, 3);
  CHECK_REJECTS("k is 4, but must be between 1 and 3", fit_topics(counts, 4));
  CHECK_REJECTS("k is 0", fit_topics(counts, 0));
  CHECK_REJECTS("empty", fit_topics(SparseMatrix<double>(0, 3), 1));
  CHECK_REJECTS("empty", fit_topics(SparseMatrix<double>(4, 3), 1));
  CHECK_REJECTS("1e15", fit_topics(Matrix<double>(1e200 * counts), 1));
  CHECK_REJECTS("alpha is 0", fit_topics(counts, 2, {.alpha = 0}));
  CHECK_REJECTS("anchors holds 1 twice", fit_topics(counts, 2, {.anchors = {1, 1}}));
  CHECK_REJECTS("anchors holds 3", fit_topics(counts, 2, {.anchors = {3}}));
  counts(2, 1) = -1;
  CHECK_REJECTS("counts(2, 1) is -1", fit_topics(counts, 2));
  counts(2, 1) = not_a_number;
  CHECK_REJECTS("counts(2, 1) is nan", fit_topics(counts, 2));
}

TEST_CASE("Without the polish the error falls like one over the root of the corpus's size", "[.large]") {
  for (const double correlation : {0.0, 0.8}) {
    double before = 1;
    for (const Index documents : {500, 4000, 32000}) {
      const auto planted = planted_topics({.documents = documents, .correlation = correlation, .seed = 5});
      const double error = topic_error(planted.topics, fit_topics(planted.counts, 10, {.polish = false}).topics);
      CHECK(error < before / 2);
      before = error;
    }
    CHECK(before < 0.04);
  }
}

TEST_CASE("A corpus of several chunks is recovered in float, with no topic spent on a background", "[.large]") {
  const auto planted = planted_topics<float>(
      {.documents = 2 * rows_per_chunk + 99, .topics = 20, .length = 20, .anchors_per_topic = 30, .anchor_mass = 0.8});
  const TopicModel<float> model = fit_topics(planted.counts, 20, {.run = {.threads = 1}});
  CHECK(model.priors.background == 0);
  CHECK(match_rows(planted.topics, model.topics, Distance::total_variation).distances.maxCoeff() < 0.07);
  CHECK(model.topics == fit_topics(planted.counts, 20, {.run = {.threads = 3}}).topics);
}

}  // namespace
}  // namespace latent
