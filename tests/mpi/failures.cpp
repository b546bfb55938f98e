#include <latent/core/detail/descending.hpp>
#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/io.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/synthetic.hpp>
#include <latent/topics/fit_topics.hpp>
#include <latent/topics/held_out_perplexity.hpp>

#include "mpi/support.hpp"

namespace latent {
namespace {

/// What an error of the last rank alone starts with.
std::string from_last_rank(const std::string& message) {
  return world().size() == 1 ? message : concat("rank ", world().size() - 1, ": ", message);
}

TEST_CASE("A bad entry on one rank is the same error on all") {
  Matrix<double> x = Random(world().rank()).normal_matrix(300, 4);
  if (is_last_rank()) x(7, 2) = not_a_number;
  const MpiRows rows(x, MPI_COMM_WORLD);
  const std::string expected = from_last_rank("X(7, 2) is nan");
  CHECK_REJECTS(expected, fit_gaussian_mixture(rows, 2));
  CHECK_REJECTS(expected, fit_ica(rows, 2));
  CHECK_REJECTS(expected, fit_dictionary(rows, 4, 2));
  CHECK_REJECTS(expected, robust_mean(rows, 0.1));

  SparseMatrix<float> counts = planted_topics<float>({.documents = 50}).counts;
  if (is_last_rank()) counts.valuePtr()[0] = -1;
  CHECK_REJECTS(from_last_rank("counts(0, "), fit_topics(MpiRows(counts, MPI_COMM_WORLD), 3));
}

TEST_CASE("Ranks that disagree about a call end it") {
  if (world().size() == 1) return;
  const SparseMatrix<float> counts = planted_topics<float>({.documents = 200}).counts;
  CHECK_REJECTS(from_last_rank("k is 0"), fit_topics(shared(counts), is_last_rank() ? 0 : 3));
  CHECK_REJECTS("out of step", fit_topics(shared(counts), is_last_rank() ? 4 : 3));
  CHECK_REJECTS(from_last_rank("the rows have 3 columns, but must have 4"),
                MpiRows(Matrix<double>(5, is_last_rank() ? 3 : 4), MPI_COMM_WORLD));
  CHECK(MpiRows(is_last_rank() ? Matrix<double>() : Matrix<double>(5, 4), MPI_COMM_WORLD).cols() == 4);
  CHECK_REJECTS("X is 0 x 4", robust_mean(MpiRows(Matrix<double>(0, 4), MPI_COMM_WORLD), 0.1));
}

TEST_CASE("An error among some ranks reaches those around them") {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, is_last_rank() ? 1 : 0, 0, &part);
  const Matrix<double> x(5, world().rank() == 0 ? 3 : 4);
  if (world().size() > 2)
    CHECK_REJECTS("the rows have 3 columns", world().together([&] { return MpiRows(x, part).rows(); }));
  MPI_Comm_free(&part);
}

TEST_CASE("A cancel or a throw in one rank's callback ends the call on all") {
  const auto documents = shared(planted_topics<float>({.documents = 200}).counts);
  const auto rows = shared(planted_outliers({.rows = 500, .dimension = 4}).data);
  const std::vector<std::function<Status(const Run&)>> calls{
      [&](const Run& run) { return fit_topics(documents, 5, {.run = run}).report.status; },
      [&](const Run& run) { return fit_gaussian_mixture(rows, 3, {.run = run}).report.status; },
      [&](const Run& run) { return fit_ica(rows, 3, {.run = run}).report.status; },
      [&](const Run& run) { return fit_dictionary(rows, 5, 2, {.run = run}).report.status; },
      [&](const Run& run) { return robust_mean(rows, 0.1, {.run = run}).report.status; }};
  Run cancel{.threads = 1};
  Run fail{.threads = 1};
  if (is_last_rank()) {
    cancel.progress = [](const Progress&) { return false; };
    fail.progress = [](const Progress&) -> bool { throw std::logic_error("no more"); };
  }
  for (const auto& call : calls) {
    CHECK(call(cancel) == Status::cancelled);
    CHECK_THROWS_WITH(call(fail), from_last_rank("no more"));
  }
}

TEST_CASE("A shard that is missing or changes on one rank is named on all") {
  const ScratchFolder folder;
  const auto path = folder / (is_last_rank() ? "last.npy" : "other.npy");
  const Matrix<double> x = Random(world().rank()).normal_matrix(300, 4);
  if (!is_last_rank()) write_npy(path, x);
  CHECK_REJECTS("last.npy: cannot be opened", MpiRows(NpyRows<double>(path), MPI_COMM_WORLD));

  write_npy(path, x);
  const Run truncating{.threads = 1, .progress = [&](const Progress&) {
                         if (is_last_rank()) std::filesystem::resize_file(path, 1000);
                         return true;
                       }};
  CHECK_REJECTS("last.npy: the file was truncated",
                fit_ica(MpiRows(NpyRows<double>(path), MPI_COMM_WORLD), 2, {.run = truncating}));
}

TEST_CASE("Order statistics across ranks are those of the sorted values") {
  Vector<double> all = (3 * Random(1).normal_matrix(200, 1)).array().round();
  all.head(3) << HUGE_VAL, -1e300, 1e-310;
  const Vector<double> mine = detail::rows_in(all, my_part(all.size()));
  const detail::Descending values(world(), {mine.begin(), mine.end()});
  std::sort(all.begin(), all.end(), std::greater<>());
  for (Index place = 0; place < all.size(); place += place < 190 ? 19 : 1) CHECK(values[place] == all[place]);
  const auto gain = [](double value) { return std::clamp(value, 0.0, 9.0); };
  CHECK(values.fewest(gain, all.head(30).unaryExpr(gain).sum() - 0.5) == 30);
  CHECK(values.fewest(gain, 1e9) == 201);
}

TEST_CASE("A fault in one rank's held-out rows is thrown on all, when only those are shared") {
  const auto planted = planted_topics({.documents = 40, .words = 30, .topics = 2});
  SparseMatrix<double> held_out = planted.counts;
  held_out.coeffRef(39, 0) = -1;
  CHECK_REJECTS("nonnegative",
                held_out_perplexity(TopicModel<double>{.topics = planted.topics}, planted.counts, shared(held_out)));
}

}  // namespace
}  // namespace latent
