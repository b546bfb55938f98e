// Finds the communities of a graph, and draws its adjacency matrix sorted by them.
#include <iomanip>
#include <iostream>
#include <latent/communities/fit_communities.hpp>
#include <latent/communities/fit_memberships.hpp>
#include <latent/communities/suggest_communities.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/write_csv.hpp>
#include <numeric>

#include "support/images.hpp"
#include "support/pairs.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using Adjacency = latent::SparseMatrix<double>;

struct Settings {
  std::string input;
  examples::OutputOptions output{"community-results"};
  Index k = 0;
  bool mixed = false;
  examples::TableOptions table;
  latent::Run run;
};

Adjacency read_graph(const Settings& settings, examples::Ids& nodes) {
  const examples::PairList list = examples::read_pairs(settings.input, settings.table);
  latent::require(list.shape[0] == list.shape[1], settings.input, ": is ", list.shape[0], " x ", list.shape[1],
                  ", but a graph's matrix must be square");
  std::vector<Eigen::Triplet<double>> arcs;
  for (const auto& [from, to, weight, line] : list.pairs) {
    if (weight < 0)
      latent::reject(settings.input, line > 0 ? latent::concat(": line ", line) : "", ": the weight is ", weight,
                     ", but must not be negative");
    const Index source = nodes.add(from);
    if (const Index target = nodes.add(to); target != source) arcs.emplace_back(source, target, weight);
  }
  Adjacency directed(std::ssize(nodes.names), std::ssize(nodes.names));
  directed.setFromTriplets(arcs.begin(), arcs.end(), [&](double a, double b) { return list.has_values ? a + b : 1; });
  Adjacency adjacency = directed.cwiseMax(Adjacency(directed.transpose()));
  std::cout << nodes.names.size() << " nodes, " << adjacency.nonZeros() / 2 << (list.has_values ? " weighted" : "")
            << " edges, taken as undirected\n";
  const auto mention = [](Index count, const char* what) {
    if (count > 0) std::cout << count << what << '\n';
  };
  mention(list.shape[0] - std::ssize(nodes.names), " nodes have no edge, and were left out.");
  mention(std::ssize(list.pairs) - std::ssize(arcs), " self-loops were left out.");
  mention(std::ssize(arcs) - directed.nonZeros(),
          list.has_values ? " repeated edges were added up." : " repeated edges were merged.");
  mention(directed.nonZeros() - adjacency.nonZeros() / 2,
          " edges were given in both directions, and keep the larger weight.");
  return adjacency;
}

/// Darker where there is more weight, with a line between communities.
examples::Image sorted_picture(const Adjacency& adjacency, const std::vector<Index>& labels) {
  const Index n = adjacency.rows();
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::tuple(labels[i], -adjacency.row(i).nonZeros(), i); });
  const Index zoom = std::max<Index>(1, 600 / n);
  const Index cells = std::min<Index>(n, 800);
  std::vector<Index> cell(n);
  for (Index place = 0; place < n; ++place) cell[order[place]] = place * cells / n;
  latent::Matrix<double> ink = latent::Matrix<double>::Zero(cells, cells);
  for (Index i = 0; i < n; ++i) {
    for (Adjacency::InnerIterator edge(adjacency, i); edge; ++edge) ink(cell[i], cell[edge.col()]) += edge.value();
  }
  const double full = ink.squaredNorm() / std::max(ink.sum(), 1e-300) + 1e-300;
  const latent::Matrix<double> grey = latent::Matrix<double>::NullaryExpr(
      zoom * cells, zoom * cells,
      [&](Index y, Index x) { return 255 * (1 - std::min(1.0, ink(y / zoom, x / zoom) / full)); });
  examples::Image image{{grey, grey, grey}};
  for (Index place = 1; place < n; ++place) {
    if (labels[order[place]] == labels[order[place - 1]]) continue;
    for (const int colour : {1, 2}) {
      image.colours[colour].row(zoom * cell[order[place]]).setConstant(110);
      image.colours[colour].col(zoom * cell[order[place]]).setConstant(110);
    }
  }
  return image;
}

/// Each node's community; and if they are mixed, its bridgeness and shares.
latent::Table<double> assign(const Adjacency& adjacency, Index k, const Settings& settings) {
  const examples::FitTimer timer;
  latent::Table<double> table{latent::Matrix<double>(adjacency.rows(), settings.mixed ? 2 + k : 1), {"community"}};
  if (settings.mixed) {
    const auto [shares, bridgeness, report] = latent::fit_memberships(adjacency, k, {.run = settings.run});
    timer.finish(report);
    for (Index i = 0; i < shares.rows(); ++i)
      table.values.row(i) << static_cast<double>(latent::top_indices(shares.row(i), 1)[0]), bridgeness[i],
          shares.row(i);
    table.column_names.emplace_back("bridgeness");
    for (Index c = 0; c < k; ++c) table.column_names.push_back("share in " + std::to_string(c));
    return table;
  }
  const auto [labels, report] = latent::fit_communities(adjacency, k, {.run = settings.run});
  timer.finish(report);
  std::cout << std::setprecision(3) << "Modularity " << report.modularity << "; " << 100 * report.residual
            << "% of the weight runs between communities."
            << (report.certified ? " No division is better at one price for every pair.\n" : "\n");
  std::ranges::copy(labels, table.values.data());
  return table;
}

void find_communities(const Settings& settings) {
  examples::Ids nodes;
  const Adjacency adjacency = read_graph(settings, nodes);
  auto results = examples::Results::in_folder("communities", settings.output, {"nodes.csv", "adjacency.png"});
  const Index k = settings.k > 0 ? settings.k : latent::suggest_communities(adjacency, 50, settings.run);
  if (settings.k == 0) std::cout << k << " communities stand out, weights aside; pass -k for another number.\n";
  latent::Table<double> table = latent::naming_file(settings.input, [&] { return assign(adjacency, k, settings); });
  table.row_names = nodes.names;
  std::vector<Index> labels(adjacency.rows());
  latent::Vector<double> degrees(adjacency.rows());
  for (Index i = 0; i < adjacency.rows(); ++i) {
    labels[i] = std::lround(table.values(i, 0));
    degrees[i] = adjacency.row(i).sum();
  }
  std::vector<std::vector<Index>> members(k);
  for (const Index i : latent::top_indices(degrees, degrees.size())) members[labels[i]].push_back(i);
  for (Index c = 0; c < k; ++c) {
    std::cout << "community " << c << ", " << members[c].size() << " nodes:";
    for (Index r = 0; r < std::min<Index>(5, std::ssize(members[c])); ++r)
      std::cout << ' ' << latent::excerpt(nodes.names[members[c][r]]);
    std::cout << '\n';
  }
  results.add("nodes.csv", [&](std::ostream& out) { latent::write_csv(out, table); });
  results.add("adjacency.png", [&](std::ostream& out) { examples::write_png(out, sorted_picture(adjacency, labels)); });
  results.commit();
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("communities")->description("Divides a graph's nodes among communities.");
  app.add_option("edges", s.input,
                 "A file with two names, and perhaps a weight, on each line, or Matrix Market; .gz too")
      ->required();
  app.add_option("-k,--communities", s.k, "Default: as many as stand out, up to 50")->check(CLI::Range(1, 1000));
  app.add_flag("--mixed", s.mixed, "Let a node have shares in several");
  examples::add_table_options(app, s.table);
  examples::add_output_options(app, s.output);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { find_communities(settings); });
}
