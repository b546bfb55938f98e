#include <latent/core/detail/pick_rows.hpp>
#include <latent/io/fasta.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <latent/trees.hpp>
#include <map>
#include <regex>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Joins random subtrees, or for a caterpillar always the last. An edge redraws 5% to 25% of the states, each from a
/// distribution of its own.
LatentTree planted_tree(Index leaves, std::int64_t seed, bool caterpillar = false, Index k = 4) {
  Random random(seed, -5);
  LatentTree tree{std::vector<Index>(2 * leaves - 3), {}, random.dirichlet(k, 20)};
  std::vector<Index> open = detail::all_indices(leaves);
  for (Index node = leaves; node <= tree.root(); open.push_back(node++)) {
    for (Index child = 0; child < (node == tree.root() ? 3 : 2); ++child, open.pop_back()) {
      if (!caterpillar) std::swap(open[random.below(std::ssize(open))], open.back());
      tree.parents[open.back()] = node;
    }
  }
  for (Index v = 0; v < tree.root(); ++v) {
    const double change = 0.05 + 0.2 * random.uniform();
    for (auto row : tree.transitions.emplace_back((1 - change) * Matrix<double>::Identity(k, k)).rowwise())
      row += change * random.dirichlet(k, 2);
  }
  return tree;
}

/// For each edge, the leaves on the side without the first, and the transition towards them. Neither depends on the
/// root.
std::map<std::string, Matrix<double>> edges_of(const LatentTree& tree) {
  const Matrix<double> marginals = detail::node_marginals(tree);
  std::vector<std::string> below(tree.root() + 1, std::string(tree.leaves(), '.'));
  std::map<std::string, Matrix<double>> edges;
  for (Index v = 0; v < tree.root(); ++v) {
    if (v < tree.leaves()) below[v][v] = 'x';
    std::string other = below[v];
    for (Index leaf = 0; leaf < tree.leaves(); ++leaf) {
      if (below[v][leaf] == 'x') below[tree.parents[v]][leaf] = 'x';
      other[leaf] = below[v][leaf] == 'x' ? '.' : 'x';
    }
    const Matrix<double> joint = marginals.row(tree.parents[v]).asDiagonal() * tree.transitions[v];
    edges[std::min(below[v], other)] =
        detail::as_distributions(below[v] < other ? joint : Matrix<double>(joint.transpose()), 0);
  }
  return edges;
}

/// The largest error of a transition, or infinity if the topologies differ.
double tree_error(const LatentTree& truth, const LatentTree& found) {
  auto edges = edges_of(found);
  double worst = 0;
  for (const auto& [split, transition] : edges_of(truth))
    worst = std::max(worst, max_difference(transition, edges[split]));
  return worst;
}

TEST_CASE("A tree's likelihood is the sum over its hidden states") {
  const LatentTree tree = planted_tree(4, 1, false, 3);
  const Matrix<int> site{{2, -1, 0, 2}};
  double sum = 0;
  for (int hidden = 0; hidden < 27; ++hidden) {
    const std::array states{2, hidden % 3, 0, 2, hidden / 3 % 3, hidden / 9};
    double chance = tree.root_distribution[states[5]];
    for (Index v = 0; v < 5; ++v) chance *= tree.transitions[v](states[tree.parents[v]], states[v]);
    sum += chance;
  }
  CHECK(std::abs(log_likelihood(tree, site.replicate(3, 1)) - 3 * std::log(sum)) < 1e-12);
}

TEST_CASE("A small tree is found despite gaps, with the same bits on any threads") {
  const LatentTree truth = planted_tree(6, 2, false, 2);
  Matrix<std::int8_t> symbols = sample(truth, 6000);
  for (Index i = 0; i < 1000; ++i) symbols(i, i % 6) = -1;
  const LatentTree found = fit_latent_tree(symbols, {.run = {.threads = 1}});
  CHECK(tree_error(truth, found) < 0.04);
  CHECK(found.report.status == Status::converged);
  CHECK(log_likelihood(found, symbols) > log_likelihood(truth, symbols));
  CHECK(tree_error(found, fit_latent_tree(symbols, {.run = {.threads = 3}})) == 0);
  CHECK(fit_latent_tree(symbols, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
}

TEST_CASE("Trees of 64 leaves are exact from 100,000 sites", "[.large]") {
  for (std::int64_t seed = 0; seed < 6; ++seed) {
    const LatentTree truth = planted_tree(64, seed, seed == 0);
    const Matrix<std::int8_t> symbols = sample(truth, 100000, {seed});
    const double start = tree_error(truth, fit_latent_tree(symbols, {.polish = false}));
    const LatentTree found = fit_latent_tree(symbols);
    CHECK(start < 0.05);
    CHECK(tree_error(truth, found) < std::min(start, 0.02));
    CHECK(found.report.status == Status::converged);
  }
}

TEST_CASE("Leaves that hardly overlap are placed through the others, or the doubt is reported", "[.large]") {
  Index right = 0;
  for (std::int64_t seed = 0; seed < 100; ++seed) {
    const LatentTree truth = planted_tree(10, seed);
    Matrix<std::int8_t> symbols = sample(truth, 4000, {seed});
    symbols.col(1).tail(2000 - seed % 4).setConstant(-1);
    symbols.col(2).head(2000).setConstant(-1);
    const LatentTree found = fit_latent_tree(symbols, {.polish = false});
    const bool is_right = std::isfinite(tree_error(truth, found));
    CHECK((is_right || found.report.status == Status::assumption_violated));
    right += Index{is_right};
  }
  CHECK(right >= 85);
}

TEST_CASE("A star has no edge to support") {
  LatentTree star = planted_tree(4, 3, false, 2);
  star.transitions[4].setIdentity();
  CHECK(fit_latent_tree(sample(star, 3000), {.polish = false}).report.message.starts_with("1 of the 1 inner edges"));
  const Matrix<int> unrelated = (Random(1).normal_matrix(500, 3).array() > 0).cast<int>();
  CHECK(fit_latent_tree(unrelated, {.polish = false}).report.message.starts_with("leaf 0"));
  const LatentTree constant = fit_latent_tree(Matrix<int>::Zero(20, 5), {.states = 2});
  CHECK(constant.report.status == Status::assumption_violated);
  CHECK(branch_lengths(constant).maxCoeff() < 0.01);
}

TEST_CASE("FASTA becomes symbols, and a tree Newick") {
  std::istringstream file("My alignment\r\n>one fish\r\nAC gu\r\n\r\n-N\r\n> two\r\nacgtac\r\n");
  const NamedSequences sequences = read_fasta(file);
  CHECK(sequences.names == std::vector<std::string>{"one fish", "two"});
  CHECK(max_difference(encode_alignment(sequences).symbols.transpose(),
                       Matrix<int>{{0, 1, 2, 3, -1, -1}, {0, 1, 2, 3, 0, 1}}) == 0);
  CHECK(encode_alignment({{"p"}, {"MKVLAAG"}}).alphabet.size() == 20);
  CHECK_REJECTS("\"b\" has 3 letters", encode_alignment({{"a", "b"}, {"AC", "ACG"}}));
  CHECK_REJECTS("\"7\" at site 2", encode_alignment({{"a"}, {"A7"}}));

  const Matrix<double> same = Matrix<double>::Identity(2, 2);
  const LatentTree tree{
      {5, 4, 4, 5, 5}, {same, same, same, same, Matrix<double>{{0.9, 0.1}, {0.1, 0.9}}}, RowVector<double>{{0.5, 0.5}}};
  CHECK(std::abs(branch_lengths(tree)[4] + std::log(0.8) / 2) < 1e-6);
  CHECK(std::regex_replace(to_newick(tree, {"a", "b c", "d's", "e"}), std::regex(":[-.e0-9]+"), "") ==
        "(a,e,('b c','d''s'));");
}

TEST_CASE("fit_latent_tree refuses bad input") {
  CHECK_REJECTS("the number of leaves is 2", fit_latent_tree(Matrix<int>::Ones(9, 2)));
  CHECK_REJECTS("symbols(0, 1) is 0.5", fit_latent_tree(Matrix<double>{{0, 0.5, 1}}));
  CHECK_REJECTS("symbols(0, 2) is 4", fit_latent_tree(Matrix<int>{{0, 1, 4}}, {.states = 4}));
  CHECK_REJECTS("columns 0 and 1", fit_latent_tree(Matrix<int>{{0, -1, 1}, {-1, 1, -1}}));
  CHECK_REJECTS("n leaves need", sample(LatentTree(), 1));
}

TEST_CASE("The yeast tree has the five known splits", "[.data]") {
  const NamedSequences yeast = read_fasta(data_file("sequences/yeast_rokas.fasta"));
  const auto edges = edges_of(fit_latent_tree(encode_alignment(yeast).symbols));
  REQUIRE(yeast.names == std::vector<std::string>{"Scer", "Spar", "Smik", "Skud", "Sbay", "Scas", "Sklu", "Calb"});
  for (const char* split : {"..xxxxxx", "...xxxxx", "....xxxx", ".....xxx", "......xx"}) CHECK(edges.count(split) == 1);
}

TEST_CASE("Even a doubtful tree does not depend on the leaves' order, and its edges pass their own test", "[.large]") {
  for (std::int64_t seed = 0; seed < 10; ++seed) {
    const Matrix<std::int8_t> symbols = sample(planted_tree(30, seed), 200, {seed});
    const LatentTree found = fit_latent_tree(symbols, {.polish = false});
    LatentTree mirrored = fit_latent_tree(Matrix<std::int8_t>(symbols.rowwise().reverse()), {.polish = false});
    std::reverse(mirrored.parents.begin(), mirrored.parents.begin() + 30);
    CHECK(std::isfinite(tree_error(found, mirrored)));
    CHECK(found.report.support.minCoeff() >= 0);
  }
}

}  // namespace
}  // namespace latent
