#include <latent/metrics.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// With no anchor words at all.
double moment_topic_error(Index documents, Index length, double alpha0, bool polish) {
  const auto planted = planted_topics<float>({.documents = documents,
                                              .words = 100,
                                              .topics = 4,
                                              .length = length,
                                              .concentration = std::max(alpha0, 1e-9),
                                              .anchor_mass = 0});
  const auto model = fit_moment_topics(planted.counts, 4, {.alpha0 = alpha0, .polish = polish});
  CHECK(model.report.status == Status::converged);
  CHECK((model.weights.array() - 0.25F).abs().maxCoeff() < 0.1);
  return match_rows(planted.topics, model.topics, Distance::total_variation).distances.maxCoeff();
}

TEST_CASE("Third moments find topics that have no anchor words") {
  CHECK(moment_topic_error(400, 40, 0, true) < 0.08);
  CHECK(moment_topic_error(400, 40, 0.5, false) < 0.12);
  const SparseMatrix<float> pairs = Matrix<float>::Ones(5, 2).sparseView();
  CHECK_REJECTS("no document has three tokens", fit_moment_topics(pairs, 1));
  CHECK_REJECTS("alpha0 is -1", fit_moment_topics(pairs, 1, {.alpha0 = -1}));
  CHECK(fit_moment_topics(SparseMatrix<float>(3 * pairs), 2).report.status == Status::assumption_violated);
}

TEST_CASE("Topics from moments converge as one over the root of the documents, however short those are", "[.large]") {
  for (const double alpha0 : {0.0, 2.0}) {
    const double first = moment_topic_error(20000, 8, alpha0, false);
    const double second = moment_topic_error(80000, 8, alpha0, false);
    const double third = moment_topic_error(320000, 8, alpha0, false);
    CAPTURE(alpha0, first, second, third);
    CHECK(second < 0.75 * first);
    CHECK(third < 0.75 * second);
    CHECK(third < first / 3);
  }
}

}  // namespace
}  // namespace latent
