#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/moments/accumulator.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/moments/use_mixture.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/synthetic.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/embed_words.hpp>
#include <latent/topics/fit_moment_topics.hpp>
#include <latent/topics/fit_topics.hpp>

#include "moments/problems.hpp"
#include "mpi/support.hpp"

namespace latent {
namespace {

// Ranks may outnumber the cores.
const Run one_thread{.threads = 1};

template <class M>
void check_agreement(const M& on_ranks, const M& in_memory, double tolerance = 1e-3) {
  CHECK(relative_difference(on_ranks, in_memory) <= tolerance);
  CHECK(is_the_same_on_all_ranks(on_ranks));
}

TEST_CASE("One pass on ranks agrees with one in memory") {
  const Matrix<double> x = Random(1).normal_matrix(3000, 6).array().exp();
  MomentAccumulator on_ranks(6, 3);
  MomentAccumulator in_memory(6, 3);
  on_ranks.add(shared(x));
  in_memory.add(x);
  check_agreement(Vector<double>(on_ranks.central_moment(3).values()),
                  Vector<double>(in_memory.central_moment(3).values()), 1e-12);

  const SparseMatrix<float> counts = planted_topics<float>().counts;
  const Matrix<float> block = Random(2).normal_matrix(counts.cols(), 8).cast<float>();
  const auto pass = [&](const auto& rows) {
    const detail::SparseSource<float> source(rows);
    const Workers workers(one_thread);
    const detail::CorpusSummary corpus = detail::summarize_corpus(workers, source);
    const Vector<double> scales = detail::word_scales(corpus);
    return detail::cooccurrence(workers, source, corpus, scales).apply(block);
  };
  check_agreement(pass(shared(counts)), pass(rows_of(counts)), 1e-5);
}

TEST_CASE("Topics on ranks agree with those in memory") {
  const SparseMatrix<float> counts =
      planted_topics<float>({.documents = 4000, .anchors_per_topic = 20, .anchor_mass = 0.5}).counts;
  const auto rows = shared(counts);
  const auto model = fit_topics(rows, 10, {.run = one_thread});
  const auto reference = fit_topics(counts, 10, {.run = one_thread});
  check_agreement(model.topics, reference.topics);
  CHECK(model.anchors == reference.anchors);
  CHECK(model.report.status == Status::converged);
  check_agreement(fit_moment_topics(rows, 10, {.run = one_thread}).topics,
                  fit_moment_topics(counts, 10, {.run = one_thread}).topics);
}

TEST_CASE("The first rank's seed and stopping test hold for all") {
  const SparseMatrix<float> counts = planted_topics<float>().counts;
  const Index rank = world().rank();
  const auto model = fit_topics(shared(counts), 10, {.tolerance = rank == 0 ? 0.005 : 0.5, .run = {rank, 1}});
  const auto reference = fit_topics(counts, 10, {.run = one_thread});
  check_agreement(model.topics, reference.topics);
  CHECK(model.report.iterations == reference.report.iterations);
}

TEST_CASE("Mixtures on ranks agree with those in memory") {
  // The first is settled by moments, and the second, with more components than dimensions, by the search on a sample.
  for (const auto& [type, d] : {std::pair{Covariance::spherical, 12}, {Covariance::full, 3}}) {
    const Matrix<double> x = sample(separated_mixture(Covariance::spherical, d, 4, 1, 8), 14000).rows;
    const auto model = fit_gaussian_mixture(shared(x), 4, {.covariance = type, .run = one_thread});
    const auto reference = fit_gaussian_mixture(x, 4, {.covariance = type, .run = one_thread});
    check_agreement(model.means, reference.means);
    check_agreement(model.covariances[3], reference.covariances[3]);
    CHECK(std::abs(bic(model, shared(x)) / bic(model, x) - 1) < 1e-10);
  }
}

TEST_CASE("Independent components on ranks agree with those in memory") {
  for (const double noise : {0.0, 0.5}) {
    const Matrix<double> x =
        planted_sources({.rows = 30000, .dimension = 5, .laplace_sources = 3, .noise = noise}).data;
    const auto model = fit_ica(shared(x), 5, {.run = one_thread});
    check_agreement(model.components, fit_ica(x, 5, {.run = one_thread}).components);
    CHECK(model.report.noisy == (noise > 0));
  }
}

TEST_CASE("Dictionaries on ranks agree with those in memory") {
  const Matrix<double> x =
      planted_dictionary({.rows = 12000, .dimension = 32, .atoms = 48, .sparsity = 3, .noise = 0.1}).data;
  const DictionaryOptions options{.start = DictionaryStart::pairwise, .batch_size = 3500, .run = one_thread};
  const auto model = fit_dictionary(shared(x), 48, 3, options);
  check_agreement(model.atoms, fit_dictionary(x, 48, 3, options).atoms);
  CHECK(model.report.passes == 2);
}

TEST_CASE("Robust means on ranks drop the same rows as in memory") {
  for (const Attack attack : {Attack::far, Attack::shell, Attack::point}) {
    const Matrix<double> x = planted_outliers({.rows = 2000, .dimension = 36, .attack = attack}).data;
    for (const Matrix<double>& covariance : {Matrix<double>(), Matrix<double>{{1}}}) {
      const auto model = robust_mean(shared(x), 0.1, {.covariance = covariance, .run = one_thread});
      const auto reference = robust_mean(x, 0.1, {.covariance = covariance, .run = one_thread});
      check_agreement(model.mean, reference.mean, 1e-9);
      CHECK(max_difference(model.weights, detail::rows_in(reference.weights, my_part(x.rows()))) == 0);
      CHECK(model.report.residual == reference.report.residual);
      CHECK((model.report.residual > 0.05 || attack == Attack::point));
    }
  }
}

TEST_CASE("The bytes of a pass do not depend on the number of rows") {
  const auto topic_bytes = [](Index documents) {
    const auto rows = shared(planted_topics<float>({.documents = documents}).counts);
    const TopicModel<float> start{.topics = Matrix<float>::Ones(10, rows.cols()), .weights = Vector<float>::Ones(10)};
    polish_topics(rows, start, {.max_iterations = 1, .run = one_thread});
    return rows.team().bytes_communicated();
  };
  CHECK(topic_bytes(500) == topic_bytes(5000));

  const auto robust_bytes = [](Index n) {
    const auto rows = shared(planted_outliers({.rows = n, .dimension = 4, .attack = Attack::far}).data);
    robust_mean(rows, 0.1, {.run = one_thread});
    return rows.team().bytes_communicated();
  };
  CHECK(robust_bytes(100000) <= 1.2 * robust_bytes(1000));
}

}  // namespace
}  // namespace latent
