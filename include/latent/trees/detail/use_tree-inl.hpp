#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/random.hpp>
#include <latent/trees/detail/sites.hpp>
#include <latent/trees/model.hpp>
#include <latent/trees/use_tree.hpp>
#include <string>
#include <utility>
#include <vector>

namespace latent {

LATENT_LINKED Vector<double> branch_lengths(const LatentTree& tree) {
  detail::check_tree(tree);
  const Matrix<double> marginals = detail::node_marginals(tree);
  Vector<double> lengths(tree.root());
  for (Index v = 0; v < tree.root(); ++v) {
    const auto mean_of = [&](const auto& chance) {
      return detail::sum_over(tree.states(), [&](Index s) { return marginals(tree.parents[v], s) * chance(s); });
    };
    const double changed = std::max(0.0, 1 - mean_of([&](Index s) { return tree.transitions[v](s, s); }));
    const double saturated = std::max(1e-12, 1 - mean_of([&](Index s) { return marginals(v, s); }));
    lengths[v] = -saturated * std::log1p(-std::min(changed / saturated, 0.9999));
  }
  return lengths;
}

LATENT_LINKED std::string to_newick(const LatentTree& tree, const std::vector<std::string>& names) {
  const Vector<double> lengths = branch_lengths(tree);
  require(std::ssize(names) == tree.leaves(), "there are ", names.size(), " names, but must be one for each of the ",
          tree.leaves(), " leaves");
  std::vector<std::string> texts(tree.root() + 1);
  for (Index v = 0; v < tree.leaves(); ++v) {
    for (const char c : names[v]) texts[v].append(c == '\'' ? 2 : 1, c);
    if (names[v].empty() || names[v].find_first_of("()[]{}'\"\\:;,_= \t\r\n") != std::string::npos)
      texts[v] = "'" + texts[v] + "'";
  }
  for (Index v = 0; v < tree.root(); ++v) {
    std::string& parent = texts[tree.parents[v]];
    parent +=
        concat(parent.empty() ? "(" : ",", std::exchange(texts[v], {}), v < tree.leaves() ? ":" : "):", lengths[v]);
  }
  return texts.back() + ");";
}

LATENT_LINKED Matrix<std::int8_t> sample(const LatentTree& tree, Index sites, const Run& run) {
  detail::check_tree(tree);
  detail::check_between("the number of states", tree.states(), 1, detail::SitePatterns::most_states, "the limit");
  detail::check_at_least("sites", sites, Index{0});
  Matrix<std::int8_t> symbols(sites, tree.leaves());
  Workers(run).for_blocks(sites, 256, [&](Range some) {
    std::vector<Index> states(tree.root() + 1);
    for (Index i = some.begin; i < some.end; ++i) {
      Random random(run.seed, i);
      states.back() = random.choose(tree.root_distribution);
      for (Index v = tree.root() - 1; v >= 0; --v)
        states[v] = random.choose(tree.transitions[v].row(states[tree.parents[v]]));
      std::copy_n(states.begin(), tree.leaves(), &symbols(i, 0));
    }
  });
  return symbols;
}

}  // namespace latent
