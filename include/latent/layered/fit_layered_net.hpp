#pragma once

#include <algorithm>
#include <functional>
#include <latent/core/random.hpp>
#include <latent/layered/find_units.hpp>
#include <latent/layered/idle_units.hpp>
#include <latent/layered/refine.hpp>
#include <vector>

namespace latent {

struct LayeredOptions {
  /// For each layer: rounds of finding units, rewiring and decoding.
  Index max_iterations = 20;
  Run run = {};
};

namespace detail {

inline double share_of_errors(const Activity& made, const Activity& wanted) {
  Index wrong = 0;
  Index on = 0;
  for (Index v = 0; v < wanted.size(); ++v) {
    wrong += count_of(std::bit_xor(), made.units[v], wanted.units[v]);
    on += wanted.units[v].size();
  }
  return static_cast<double>(wrong) / static_cast<double>(std::max<Index>(on, 1));
}

inline Layer fit_layer(const Workers& workers, const Activity& below, Index max_iterations, Report& report) {
  Layer layer{.activity = {below.rows}};
  Activity made = generate(workers, layer.children, layer.activity, below.size());
  for (Index round = 1; workers.proceed({"layer", round - 1, max_iterations}, report); ++round) {
    UnitSearch(workers, below, made).add_units(layer.children, layer.activity, report);
    // A few children that two units have in common look like a unit too. Small ones wait until the others are wired.
    if (round <= 2) drop_idle_units(layer, usual_children(layer) / 2);
    rewire(workers, below, layer.activity, layer.children);
    drop_idle_units(layer);
    redecode(workers, below, layer.children, layer.activity);
    made = generate(workers, layer.children, layer.activity, below.size());
    ++report.iterations;
    const double before = std::exchange(layer.error, share_of_errors(made, below));
    if (layer.error == 0 || (round > 2 && layer.error > 0.98 * before)) break;
    if (round == max_iterations) {
      report.flag(Status::iteration_limit, "a layer was still gaining; raise max_iterations");
      break;
    }
  }
  return layer;
}

inline double mean_rate(const Activity& activity) {
  Index on = 0;
  for (const RowSet& rows : activity.units) on += rows.size();
  return static_cast<double>(on) / static_cast<double>(std::max<Index>(1, activity.rows * activity.size()));
}

inline Activity activity_of(const Workers& workers, const BinaryRows& x) {
  check_between("X's number of columns", x.cols(), 1, 1 << 15, "the limit");
  return {x.rows(), bit_columns(workers, x)};
}

inline void check_net(const LayeredNet& net) {
  require(!net.weights.empty(), "the net has no layers, but must have one");
  for (std::size_t l = 1; l < net.weights.size(); ++l)
    check_columns("a layer's weights", net.weights[l].cols(), "the units below", net.weights[l - 1].rows());
}

inline LayeredNet fit_layered_net(const BinaryRows& x, Index layers, const LayeredOptions& options) {
  const Workers workers(options.run);
  check_between("layers", layers, 1, 16, "the limit");
  check_at_least("max_iterations", options.max_iterations, Index{1});
  Activity activity = activity_of(workers, x);
  LayeredNet net{.report = {{.passes = 1}}};
  LayeredReport& report = net.report;
  for (Index l = 0; l < layers; ++l) {
    Layer layer = fit_layer(workers, activity, options.max_iterations, report);
    net.weights.push_back(as_weights(layer.children, activity.size()));
    const double meetings = static_cast<double>(x.rows()) * mean_rate(activity) * mean_rate(layer.activity);
    activity = std::move(layer.activity);
    report.errors.push_back(layer.error);
    report.residual = std::max(report.residual, layer.error);
    if (layer.error > 0.01 || activity.size() == 0) {
      report.flag(Status::assumption_violated,
                  concat("hidden layer ", l, " has ", activity.size(), " units and gets ", layer.error,
                         " of the activity below it wrong; the net has fewer layers, or is too dense or noisy, or "
                         "needs more rows"));
    } else if (meetings < 5) {
      report.flag(Status::assumption_violated, concat("a negative weight of hidden layer ", l, " would act in only ",
                                                      meetings, " rows, so many are missed; use more rows"));
    }
  }
  net.rates.resize(activity.size());
  for (Index u = 0; u < activity.size(); ++u)
    net.rates[u] = static_cast<double>(activity.units[u].size()) / static_cast<double>(x.rows());
  return net;
}

}  // namespace detail

/// The hidden layers of a threshold net with weights of 1 and -1, from its bottom layer X (n x d, of 0 and 1).
///
/// If the wiring is random and sparse and few top units are on at once, units that fire together share a parent, a vote
/// of its children decodes it, and the decoded layer is the data for the next (Arora, Bhaskara, Ge, Ma 2014). Growing a
/// unit from a pair, and the descent that finds the negative weights, are variants for nets of finite size. The numbers
/// of units are found too. A round costs O(n d (d + units) / 64).
template <MatrixInput M>
LayeredNet fit_layered_net(const M& x, Index layers, const LayeredOptions& options = {}) {
  return detail::fit_layered_net(detail::BinaryRows("X", x, false), layers, options);
}

/// For each hidden layer, the units that are on in each row of X (n x units).
template <MatrixInput M>
std::vector<SparseMatrix<double>> infer_layers(const LayeredNet& net, const M& x, const Run& run = {}) {
  const Workers workers(run);
  detail::check_net(net);
  detail::check_columns("X", x.cols(), "the first layer's weights", net.weights[0].cols());
  detail::Activity below = detail::activity_of(workers, detail::BinaryRows("X", x, false));
  std::vector<SparseMatrix<double>> layers;
  for (const SparseMatrix<double>& weights : net.weights) {
    const detail::Wires children = detail::as_wiring(weights);
    detail::Activity hidden{below.rows};
    for (const auto& wires : children) hidden.units.push_back(detail::most_are_on(wires, below));
    detail::redecode(workers, below, children, hidden);
    layers.push_back(detail::as_matrix(below = std::move(hidden)));
  }
  return layers;
}

/// Draws n rows of the bottom layer, with the top units on independently at their rates.
inline SparseMatrix<double> sample(const LayeredNet& net, Index n, const Run& run = {}) {
  const Workers workers(run);
  detail::check_net(net);
  detail::check_at_least("n", n, Index{0});
  detail::check_columns("rates", net.rates.size(), "the top layer", net.weights.back().rows());
  detail::Activity activity{n};
  for (Index u = 0; u < net.rates.size(); ++u) {
    detail::check_share("a rate", net.rates[u]);
    detail::RowSet& rows = activity.units.emplace_back(n);
    Random random(run.seed, u);
    for (Index r = 0; r < n; ++r) {
      if (random.uniform() < net.rates[u]) rows.flip(r);
    }
  }
  for (Index l = std::ssize(net.weights) - 1; l >= 0; --l)
    activity = detail::generate(workers, detail::as_wiring(net.weights[l]), activity, net.weights[l].cols());
  return detail::as_matrix(activity);
}

}  // namespace latent
