#include <latent/communities/detail/certificate.hpp>
#include <latent/communities/detail/graph.hpp>
#include <latent/communities/detail/relaxation.hpp>
#include <latent/communities/detail/spectral.hpp>

#include "communities/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("A monotone adversary misleads spectral clustering, but not the default", "[.large]") {
  for (const Index k : {2, 4}) {
    for (const double deleted : {0.0, 0.5}) {
      for (int seed = 0; seed < 5; ++seed) {
        const Matrix<double> a = after_adversary(k, deleted, seed);
        const Communities found = fit_communities(a, k);
        CHECK(misplaced(found.labels, cyclic_labels(1000, k)) == 0);
        CHECK((found.report.status == Status::converged && (found.report.certified || k == 2)));
        if (deleted == 0)
          CHECK(misplaced(fit_communities(a, k, {CommunityMethod::spectral}).labels, cyclic_labels(1000, k)) > 100);
      }
    }
  }
}

TEST_CASE("The same rule finds sparse, weighted and degree-corrected communities, and doubts a random graph",
          "[.large]") {
  for (int seed = 0; seed < 3; ++seed) {
    const SparseMatrix<double> sparse =
        planted_graph({.nodes = 6000, .communities = 6, .within = 0.012, .between = 0.0008, .seed = seed}).adjacency;
    CHECK(misplaced(fit_communities(sparse, 6).labels, cyclic_labels(6000, 6)) < 60);
    CHECK(suggest_communities(sparse) == 6);

    Random random(seed);
    Matrix<double> uneven = Matrix<double>::Zero(900, 900);
    Matrix<double> weighted = uneven;
    const auto activity = [](Index i) { return 3 / std::sqrt(static_cast<double>(i + 9)); };
    for (Index i = 0; i < 900; ++i) {
      for (Index j = 0; j < i; ++j) {
        uneven(i, j) = uneven(j, i) = random.uniform() < activity(i) * activity(j) * (i % 3 == j % 3 ? 3 : 0.4) ? 1 : 0;
        weighted(i, j) = weighted(j, i) = random.uniform() < 0.05 ? (i % 3 == j % 3 ? 5e-9 : 1e-9) : 0;
      }
    }
    CHECK(misplaced(fit_communities(uneven, 3).labels, cyclic_labels(900, 3)) < 15);
    CHECK(misplaced(fit_communities(weighted, 3).labels, cyclic_labels(900, 3)) < 15);

    const SparseMatrix<double> none = planted_graph({.within = 0.03, .between = 0.03, .seed = seed}).adjacency;
    CHECK(fit_communities(none, 2).report.status == Status::assumption_violated);
    CHECK(fit_memberships(none, 2).report.status == Status::assumption_violated);
    CHECK(suggest_communities(none) == 1);
  }
}

TEST_CASE("A certificate is given only to the best division", "[.large]") {
  const Workers workers;
  int certified = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const Index k = 2 + seed % 2;
    const auto planted = planted_graph({.nodes = 9, .communities = k, .within = 0.9, .between = 0.15, .seed = seed});
    const detail::Graph graph(workers, rows_of(planted.adjacency).view());
    const detail::PairCost cost{Vector<double>::Ones(9), graph.density()};
    double best = -HUGE_VAL;
    double least_certified = HUGE_VAL;
    std::vector<Index> labels(9);
    for (Index code = 0; code < std::lround(std::pow(k, 8)); ++code) {
      for (Index i = 0, rest = code; i < 8; ++i, rest /= k) labels[i] = rest % k;
      const double objective = detail::objective_of(graph, labels, k, cost);
      best = std::max(best, objective);
      if (detail::is_certified(workers, graph, labels, k)) least_certified = std::min(least_certified, objective);
    }
    CHECK(least_certified >= best - 1e-6);
    certified += int{least_certified < HUGE_VAL};
  }
  CHECK(certified >= 10);
}

TEST_CASE("Mixed memberships are found, with alpha0", "[.large]") {
  for (int seed = 0; seed < 5; ++seed) {
    const auto [adjacency, truth] =
        planted_graph({.nodes = 2000, .communities = 4, .within = 0.3, .between = 0.02, .alpha0 = 0.4, .seed = seed});
    const Memberships<double> fit = fit_memberships(adjacency, 4);
    CHECK(membership_error(fit.memberships, truth) <= 0.11);
    CHECK(std::abs(fit.report.alpha0 - 0.4) < 0.1);
    CHECK(fit.report.status == Status::converged);
    CHECK(membership_error(fit_memberships(adjacency, 4, {MembershipMethod::anchors}).memberships, truth) < 0.146);
  }
}

/// Two cliques of six that share node 12, and a node with only a self-loop.
Matrix<double> two_cliques() {
  Matrix<double> a = Matrix<double>::Zero(14, 14);
  a.topLeftCorner(6, 6).setOnes();
  a.block(6, 6, 6, 6).setOnes();
  a.row(12).head(12).setOnes();
  a.col(12).head(12).setOnes();
  a(13, 13) = 7;
  return a;
}

TEST_CASE("Isolated nodes, separate components and self-loops do no harm") {
  Matrix<double> a = two_cliques();
  const Memberships<double> mixed = fit_memberships(a, 2, {MembershipMethod::anchors});
  CHECK(max_difference(mixed.memberships.rowwise().sum(), Vector<double>::Ones(14)) < 1e-12);
  CHECK(mixed.bridgeness[12] > 0.99);
  CHECK(mixed.bridgeness.head(12).maxCoeff() < 0.01);

  a.row(12).setZero();
  a.col(12).setZero();
  const Communities found = fit_communities(a, 2, {.run = {.threads = 1}});
  CHECK(misplaced({found.labels.begin(), found.labels.begin() + 12}, {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}) == 0);
  CHECK((found.labels[13] == 0 && found.report.residual == 0 && std::abs(found.report.modularity - 0.5) < 1e-12));
  CHECK(fit_communities(a, 2, {.run = {.threads = 3}}).labels == found.labels);
  CHECK(fit_communities(Matrix<double>(Matrix<double>::Identity(3, 3)), 2).report.status ==
        Status::assumption_violated);
}

TEST_CASE("An adjacency matrix must be square, symmetric and nonnegative") {
  Matrix<double> a = two_cliques();
  CHECK_REJECTS("k is 15", fit_communities(a, 15));
  CHECK_REJECTS("must be square", fit_communities(Matrix<double>(a.topRows(3)), 2));
  a(2, 9) = 1;
  CHECK_REJECTS("adjacency(2, 9) is 1 and its mirror image 0", fit_communities(a, 2));
  a(2, 9) = a(9, 2) = -1;
  CHECK_REJECTS("nonnegative", fit_memberships(a, 2));
}

TEST_CASE("Real graphs' known groups are found", "[.data]") {
  for (const auto& [name, k, allowed] : {std::tuple<std::string, Index, Index>{"polblogs", 2, 62},
                                         {"football", 12, 11},
                                         {"eu-core", 42, 350},
                                         {"cora", 7, 1100}}) {
    const Matrix<double> truth = read_csv<double>(data_file("graphs/" + name + ".labels"));
    INFO(name);
    CHECK(misplaced(fit_communities(read_edges(data_file("graphs/" + name + ".edges")), k).labels,
                    {truth.data(), truth.data() + truth.size()}) <= allowed);
  }
}

TEST_CASE("Small communities are not lost beside a large one", "[.large]") {
  std::vector<Index> truth(460);
  std::fill(truth.begin() + 400, truth.end(), 1);
  std::fill(truth.begin() + 440, truth.end(), 2);
  for (int seed = 0; seed < 5; ++seed) {
    Random random(seed);
    Matrix<double> a = Matrix<double>::Zero(460, 460);
    for (Index i = 0; i < 460; ++i) {
      for (Index j = 0; j < i; ++j) a(i, j) = a(j, i) = random.uniform() < (truth[i] == truth[j] ? 0.3 : 0.005) ? 1 : 0;
    }
    CHECK(misplaced(fit_communities(a, 3).labels, truth) <= 3);
    CHECK(misplaced(detail::GraphSpectrum::largest_in_rows(fit_memberships(a, 3).memberships.cast<float>(), 3),
                    truth) <= 5);
  }
}

}  // namespace
}  // namespace latent
