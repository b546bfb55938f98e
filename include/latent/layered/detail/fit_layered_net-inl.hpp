#pragma once

#include <algorithm>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/random.hpp>
#include <latent/layered/detail/find_units.hpp>
#include <latent/layered/detail/idle_units.hpp>
#include <latent/layered/detail/model.hpp>
#include <latent/layered/detail/refine.hpp>
#include <latent/layered/fit_layered_net.hpp>
#include <latent/layered/model.hpp>
#include <latent/linalg/detail/bit_columns.hpp>
#include <utility>
#include <vector>

namespace latent {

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
  Index round = 0;
  iterate(workers, {"layer", max_iterations}, report, [&] {
    ++round;
    UnitSearch(workers, below, made).add_units(layer.children, layer.activity, report);
    // A few children that two units have in common look like a unit too. Small ones wait until the others are wired.
    if (round <= 2) drop_idle_units(layer, usual_children(layer) / 2);
    rewire(workers, below, layer.activity, layer.children);
    drop_idle_units(layer);
    redecode(workers, below, layer.children, layer.activity);
    made = generate(workers, layer.children, layer.activity, below.size());
    const double before = std::exchange(layer.error, share_of_errors(made, below));
    return layer.error == 0 || (round > 2 && layer.error > 0.98 * before);
  });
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
      report.flag(FindingCode::misfit, "hidden layer ", l, " has ", activity.size(), " units and gets ", layer.error,
                  " of the activity below it wrong; the net has fewer layers, or is too dense or noisy, or "
                  "needs more rows");
    } else if (meetings < 5) {
      report.flag(FindingCode::too_little_data, "a negative weight of hidden layer ", l, " would act in only ",
                  meetings, " rows, so many are missed; use more rows");
    }
  }
  net.rates.resize(activity.size());
  for (Index u = 0; u < activity.size(); ++u)
    net.rates[u] = static_cast<double>(activity.units[u].size()) / static_cast<double>(x.rows());
  return net;
}

}  // namespace detail

LATENT_LINKED SparseMatrix<double> sample(const LayeredNet& net, Index n, const Run& run) {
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

namespace detail::erased {

LATENT_LINKED LayeredNet fit_layered_net(const BinaryRows& x, Index layers, const LayeredOptions& options) {
  return detail::fit_layered_net(x, layers, options);
}

LATENT_LINKED std::vector<SparseMatrix<double>> infer_layers(const LayeredNet& net, const BinaryRows& x,
                                                             const Run& run) {
  const Workers workers(run);
  check_net(net);
  check_columns("X", x.cols(), "the first layer's weights", net.weights[0].cols());
  Activity below = activity_of(workers, x);
  std::vector<SparseMatrix<double>> layers;
  for (const SparseMatrix<double>& weights : net.weights) {
    const Wires children = as_wiring(weights);
    Activity hidden{below.rows};
    for (const auto& wires : children) hidden.units.push_back(most_are_on(wires, below));
    redecode(workers, below, children, hidden);
    layers.push_back(as_matrix(below = std::move(hidden)));
  }
  return layers;
}

}  // namespace detail::erased
}  // namespace latent
