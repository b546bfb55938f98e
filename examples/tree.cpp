// Finds the tree that relates aligned sequences, draws it, and saves it in Newick's format.
#include <iomanip>
#include <iostream>
#include <latent/io/npy.hpp>
#include <latent/trees.hpp>

#include "support/input.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;

struct Settings {
  std::string input;
  examples::OutputOptions output{"tree-results"};
  std::string alphabet;
  latent::TreeOptions fit;
};

void draw(const latent::LatentTree& tree, const std::vector<std::string>& names) {
  const latent::Vector<double> lengths = latent::branch_lengths(tree);
  const auto children = latent::children_of(tree);
  std::cout << "Edges, with their lengths and, inside the tree, their support in standard errors:\n"
            << std::setprecision(3);
  std::vector<std::pair<Index, std::string>> waiting{{tree.root(), ""}};
  while (!waiting.empty()) {
    const auto [node, margin] = waiting.back();
    waiting.pop_back();
    const bool is_last = node == tree.root() || node == children[tree.parents[node]].back();
    if (node < tree.root()) {
      std::cout << margin << (is_last ? "`- " : "|- ") << lengths[node] << ' ';
      node < tree.leaves() ? std::cout << latent::excerpt(names[node]) << '\n'
                           : std::cout << '(' << tree.report.support[node] << ")\n";
    }
    for (auto child = children[node].rbegin(); child != children[node].rend(); ++child)
      waiting.emplace_back(*child, node == tree.root() ? "" : margin + (is_last ? "   " : "|  "));
  }
}

void save(const latent::LatentTree& tree, const std::vector<std::string>& names, examples::Results& results) {
  const Index k = tree.states();
  latent::Tensor<double> transitions({tree.root(), k, k});
  for (Index v = 0; v < tree.root(); ++v) std::copy_n(tree.transitions[v].data(), k * k, &transitions(v, 0, 0));
  results.add("tree.nwk", [&](std::ostream& out) { out << latent::to_newick(tree, names) << '\n'; });
  results.add("parents.npy", [&](std::ostream& out) {
    latent::write_npy(out, latent::Vector<Index>::Map(tree.parents.data(), tree.root()));
  });
  results.add("transitions.npy", [&](std::ostream& out) { latent::write_npy(out, transitions); });
  results.add("root.npy", [&](std::ostream& out) { latent::write_npy(out, tree.root_distribution); });
  results.commit();
}

void find_tree(Settings settings) {
  const latent::NamedSequences sequences =
      examples::read_input(settings.input, [](std::istream& stream) { return latent::read_fasta(stream); });
  auto results =
      examples::Results::in_folder("tree", settings.output, {"tree.nwk", "parents.npy", "transitions.npy", "root.npy"});
  const latent::LatentTree tree = latent::naming_file(settings.input, [&] {
    const auto [symbols, alphabet] = latent::encode_alignment(sequences, settings.alphabet);
    std::cout << symbols.cols() << " sequences of " << symbols.rows() << " sites over " << alphabet << ", with "
              << (symbols.array() < 0).count() << " letters missing\n";
    settings.fit.states = std::ssize(alphabet);
    const examples::FitTimer timer;
    latent::LatentTree fitted = latent::fit_latent_tree(symbols, settings.fit);
    timer.finish(fitted.report);
    return fitted;
  });
  draw(tree, sequences.names);
  save(tree, sequences.names, results);
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("tree")->description("Finds the unrooted tree that relates aligned sequences.");
  app.add_option("input", s.input, "An alignment in FASTA; .gz too")->required();
  app.add_option("--alphabet", s.alphabet, "The states, such as 01 (default: DNA or protein, as the letters suggest)");
  examples::add_output_options(app, s.output);
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { find_tree(settings); });
}
