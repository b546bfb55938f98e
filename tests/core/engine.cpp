#include <latent/core/detail/choose_size.hpp>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/detail/search.hpp>
#include <latent/linalg/detail/logistic.hpp>

#include "support/testing.hpp"

namespace latent::detail {
namespace {

TEST_CASE("A report's status follows from its end and its findings, and hides neither") {
  Report report;
  report.note(FindingCode::misfit, "a note");
  CHECK(report.status == Status::converged);
  CHECK(report.message == "a note");
  report.stop(Status::iteration_limit, "a limit");
  CHECK(report.message == "a limit");
  report.flag(FindingCode::collapsed, "first").components.push_back(3);
  report.flag(FindingCode::collapsed, "second").components.push_back(5);
  CHECK(report.status == Status::assumption_violated);
  CHECK(report.stopped == Status::iteration_limit);
  CHECK(report.message == "first");
  CHECK(report.findings.back().components == std::vector<Index>{3, 5});

  Report whole;
  whole.absorb(report);
  CHECK(whole.has(FindingCode::misfit));
  whole.forget_findings();
  CHECK(whole.status == Status::iteration_limit);
}

TEST_CASE("An iteration ends when it settles, at its limit, or when it is cancelled") {
  const auto run = [](Index needed, Index allowed) {
    const Workers workers({.progress = [&](const Progress& progress) { return progress.done < allowed; }});
    Report report;
    iterate(workers, {"descent", 5}, report, [&] { return report.iterations == needed; });
    return std::pair(report.status, report.iterations);
  };
  CHECK(run(5, 9) == std::pair(Status::converged, Index{5}));
  CHECK(run(6, 9) == std::pair(Status::iteration_limit, Index{5}));
  CHECK(run(5, 2) == std::pair(Status::cancelled, Index{2}));
}

TEST_CASE("A search keeps the best, and gives up after tries that gain nothing notable") {
  const std::vector<double> trials{1, 5, 5.5, 2, 100};
  const auto propose = [&](double, const Tries& tries) { return std::optional(trials[tries.all]); };
  CHECK(search(Workers(), 3.0, {5, 2}, propose, std::minus()) == 5.5);
  CHECK(search(Workers(), 3.0, {5, 3}, propose, std::minus()) == 100);
}

TEST_CASE("log_gamma agrees with the standard library's") {
  for (const double x : {1e-9, 0.01, 0.5, 1.0, 2.5, 9.99, 10.0, 100.0})
    CHECK(std::abs(log_gamma(x) - std::log(std::tgamma(x))) < 1e-7);
}

TEST_CASE("The best size is among the few that are tried") {
  for (Index best = 1; best <= 100; ++best) {
    std::vector<Index> tried;
    choose_size(Workers(), 100, [&](Index k) {
      return SizeScore{std::abs(static_cast<double>(tried.emplace_back(k) - best)), k <= best};
    });
    CHECK(std::ranges::count(tried, best) == 1);
    CHECK(tried.size() < 30);
  }
}

}  // namespace
}  // namespace latent::detail
