#include <latent/core/random.hpp>
#include <latent/core/report.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/tiles.hpp>
#include <latent/core/workers.hpp>

#if __has_include(<sys/wait.h>)
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("A sum over blocks has the same bits at any thread count") {
  const Vector<double> terms = Random(1).normal_matrix(100001, 1).array().cube().exp();
  const auto sum = [&](int threads) {
    return Workers({.threads = threads}).sum_blocks(terms.size(), 7, [&](Range r) {
      return detail::rows_in(terms, r).sum();
    });
  };
  CHECK(std::abs(sum(1) / terms.sum() - 1) < 1e-12);
  CHECK(sum(2) == sum(1));
  CHECK(sum(5) == sum(1));
}

TEST_CASE("The first failing task's exception reaches the caller") {
  const Workers workers({.threads = 3});
  CHECK_REJECTS("task 17", workers.for_each(100, [](Index i) { require(i < 17, "task ", i); }));
  CHECK_REJECTS("cell 5", detail::wavefront(workers, 20, 4, [](Index row, Index column) {
                  require(row != 5 || column != 1, "cell ", row);
                }));
  CHECK_REJECTS("run.threads is -1", Workers({.threads = -1}));
}

#ifdef _OPENMP
TEST_CASE("Eigen is single-threaded inside a call, and the caller's setting comes back") {
  const int before = omp_get_max_threads();
  omp_set_num_threads(3);
  {
    const Workers workers;
    CHECK(workers.threads() == 3);
    CHECK(Workers(workers.run()).threads() == 3);
    CHECK(Eigen::nbThreads() == 1);
  }
  CHECK(omp_get_max_threads() == 3);
  omp_set_num_threads(before);
}
#endif

TEST_CASE("Tiles meet each row's and each column's entries in the order of a plain loop") {
  const SparseMatrix<double> x = Random(2).normal_matrix(300, 90).cwiseMax(0).sparseView();
  const auto view = detail::sparse_view(x);
  // A hash chain, unlike a sum, changes if the order does.
  const auto fold = [](std::uint64_t& hash, Index value) {
    hash = Random(static_cast<std::int64_t>(hash), value).bits();
  };
  std::vector<std::uint64_t> expected(300 + 90);
  for (Index i = 0; i < x.rows(); ++i) {
    for (SparseMatrix<double>::InnerIterator entry(x, i); entry; ++entry) {
      fold(expected[i], entry.col());
      fold(expected[300 + entry.col()], i);
    }
  }
  for (const int threads : {1, 2, 3, 7}) {
    std::vector<std::uint64_t> hashes(300 + 90);
    for_each_tile(Workers({.threads = threads}), view, [&](const Tile& tile) {
      for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        const auto entries = view.row(i).within(tile.columns);
        for (Index e = 0; e < entries.size; ++e) {
          fold(hashes[i], entries.columns[e]);
          fold(hashes[300 + entries.columns[e]], i);
        }
      }
    });
    CHECK(hashes == expected);
  }
}

TEST_CASE("A report's status follows from its end and its findings") {
  Report report{.passes = 2};
  report.note(FindingCode::misfit, "tails");
  CHECK(std::pair(report.status, report.message) == std::pair(Status::converged, std::string("tails")));
  report.flag(FindingCode::too_many_components, "rank ", 3).components.push_back(0);
  report.flag(FindingCode::too_many_components, "again").components.push_back(2);
  Report stage{.passes = 3};
  stage.stop(Status::iteration_limit, "slow");
  report.absorb(stage);
  CHECK(std::pair(report.status, report.message) == std::pair(Status::assumption_violated, std::string("rank 3")));
  CHECK(report.findings.size() == 2);
  CHECK(report.findings[1].components == std::vector<Index>{0, 2});
  CHECK(report.passes == 5);
  report.forget_findings();
  CHECK(std::pair(report.status, report.message) == std::pair(Status::iteration_limit, std::string("slow")));
}

TEST_CASE("A cancel within a stage ends the whole call, and the caller is not asked again") {
  int calls = 0;
  const Workers workers({.progress = [&](const Progress&) { return ++calls < 2; }});
  const Workers stage(workers.run());
  CHECK(stage.proceed({}));
  CHECK(!stage.proceed({}));
  CHECK(workers.cancelled());
  CHECK(!workers.proceed({}));
  CHECK(calls == 2);
}

#if __has_include(<sys/wait.h>)
TEST_CASE("The child of a fork can use threads, and so can its parent") {
  const auto count = [] {
    return Workers({.threads = 2}).sum_blocks(1000, 10, [](Range some) { return some.size(); });
  };
  REQUIRE(count() == 1000);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);  // a hang ends in a signal
    _exit(count() == 1000 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(count() == 1000);
}
#endif

}  // namespace
}  // namespace latent
