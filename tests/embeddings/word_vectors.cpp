#include <latent/embeddings.hpp>
#include <latent/io/word2vec.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Sentences from the model: each has a point of its own, and draws words in proportion to exp(point . vector).
std::vector<std::vector<int>> walk_text(const Matrix<double>& vectors, Index sentences, Random& random) {
  std::vector<std::vector<int>> text(sentences, std::vector<int>(12));
  for (std::vector<int>& sentence : text) {
    const Vector<double> chances = detail::multiply(vectors, random.normal_matrix(vectors.cols(), 1)).array().exp();
    for (int& token : sentence) token = static_cast<int>(random.choose(chances));
  }
  return text;
}

TEST_CASE("Pairs are counted by distance, within sentences, and past words that are left out") {
  const std::vector<std::vector<long>> text{{0, -1, 1, 2, 0}, {}, {2, 2}};
  const Matrix<float> counts = count_cooccurrences(text, 4, {.window = 2, .common_share = 1});
  CHECK(max_difference(counts, Matrix<double>{{0, 1.5, 1.5, 0}, {1.5, 0, 1, 0}, {1.5, 1, 2, 0}, {0, 0, 0, 0}}) == 0);
  CHECK(max_difference(Matrix<float>(count_cooccurrences(text, 4, {.window = 2})), counts) == 0);
  CHECK_REJECTS("sentence 0 holds 2", count_cooccurrences(text, 2));
}

TEST_CASE("Vectors have the same bits on any threads, and an unused word has none") {
  Random random(1);
  const SparseMatrix<float> counts =
      count_cooccurrences(walk_text(random.normal_matrix(20, 2), 100, random), 21, {.common_share = 1});
  const WordVectors<float> model = fit_word_vectors(counts, 2, {.run = {.threads = 1}});
  CHECK(max_difference(model.vectors, fit_word_vectors(counts, 2, {.run = {.threads = 3}}).vectors) == 0);
  CHECK(model.vectors.row(20).isZero(0));
  CHECK_REJECTS("word 20 has no vector", nearest_words(model, 20));
  CHECK(fit_word_vectors(counts, 21).report.status == Status::assumption_violated);
  CHECK(fit_word_vectors(counts, 2, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
  CHECK_REJECTS("not symmetric", fit_word_vectors(Matrix<double>{{0, 3}, {1, 0}}, 2));
  CHECK_REJECTS("sums to 0", fit_word_vectors(SparseMatrix<float>(3, 3), 2));
}

TEST_CASE("The geometry of planted vectors is found, and the polish sharpens it", "[.large]") {
  for (std::int64_t seed = 0; seed < 3; ++seed) {
    Random random(seed);
    Matrix<double> truth = 0.35 * random.normal_matrix(400, 10);
    const SparseMatrix<float> counts = count_cooccurrences(walk_text(truth, 200000, random), 400);
    detail::normalize_rows(truth);
    const auto cosine_error = [&](Matrix<float> vectors) {
      detail::normalize_rows(vectors);
      return (detail::multiply(vectors, vectors.transpose()).cast<double>() -
              detail::multiply(truth, truth.transpose()))
                 .norm() /
             400;
    };
    const WordVectors<float> start = fit_word_vectors(counts, 10, {.polish = false});
    const WordVectors<float> model = fit_word_vectors(counts, 10);
    CHECK(cosine_error(start.vectors) < 0.15);  // unrelated vectors have 0.45
    CHECK(cosine_error(model.vectors) < 0.95 * cosine_error(start.vectors));
    CHECK(model.report.residual < start.report.residual);
  }
}

TEST_CASE("Neighbours and analogies go by angle, and survive word2vec's format") {
  const std::vector<std::string> words{"man", "king", "woman", "queen", "pear"};
  const WordVectors<float> model{Matrix<float>{{2, 0, 0}, {1, 0, 1}, {0, 1, 0}, {0, 0.3F, 0.3F}, {-9, 1, 0}}};
  CHECK(complete_analogy(model, 0, 1, 2)[0].word == 3);
  const std::vector<NearWord> near = nearest_words(model, 0);
  CHECK((near.size() == 4 && near[0].word == 1 && std::abs(near[0].cosine - std::sqrt(0.5)) < 1e-6));

  std::stringstream file;
  write_word2vec(file, words, model.vectors);
  CHECK(file.str().starts_with("5 3\nman 2 0 0\n"));
  const Table<float> table = read_word2vec<float>(file);
  CHECK((table.row_names == words && table.values == model.vectors));
  CHECK_REJECTS("without blanks", write_word2vec(file, {"a b"}, Matrix<float>{{1}}));
}

}  // namespace
}  // namespace latent
