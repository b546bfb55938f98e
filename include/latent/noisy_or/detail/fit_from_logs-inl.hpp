#pragma once

#include <algorithm>
#include <cstdint>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/random.hpp>
#include <latent/noisy_or/detail/edge_pattern.hpp>
#include <latent/noisy_or/detail/estimate.hpp>
#include <latent/noisy_or/detail/tally.hpp>
#include <latent/noisy_or/estimate.hpp>
#include <latent/noisy_or/fit_from_logs.hpp>
#include <set>
#include <vector>

namespace latent::detail {

/// A cause that is always or never on cannot be told from the leak, nor two that always agree from each other.
inline void check_causes_differ(const BinaryRows& causes, Report& report) {
  std::vector<std::uint64_t> hashes(causes.cols());
  std::uint64_t always = 0;
  for (Index r = 0; r < causes.rows(); ++r) {
    const std::uint64_t hash = Random(0, r).bits();
    always += hash;
    for (const int j : causes.ones.row(r)) hashes[j] += hash;
  }
  std::set<std::uint64_t> seen{0, always};
  for (Index j = 0; j < causes.cols(); ++j) {
    if (seen.insert(hashes[j]).second) continue;
    report
        .flag(FindingCode::not_unique, "cause ", j,
              " is constant, or always agrees with another, so its weights mean little")
        .components.push_back(j);
  }
}

inline Estimate fit_from_logs(const BinaryRows& causes, const BinaryRows& findings, const LogsOptions& options,
                              Report& report) {
  const Workers workers(options.run);
  const Index m = causes.cols();
  require(causes.rows() == findings.rows(), "causes has ", causes.rows(), " rows, but must have ", findings.rows(),
          ", like findings");
  check_learning_size(m, findings.cols());
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  Estimate net(m, findings.cols());
  net.weights.setConstant(0.1);
  const bool has_structure = options.structure.size() > 0;
  if (has_structure) {
    require(options.structure.rows() == m, "structure has ", options.structure.rows(),
            " rows, but must have one for each of the ", m, " causes");
    net.weights.topRows(m) = 0.5 * edge_pattern(options.structure, findings.cols());
  }
  const auto read = [&](bool weighs_edges) {
    ++report.passes;
    return tally_rows(workers, net, causes.rows(), weighs_edges, [&](Range rows, Tally& tally) {
      std::vector<int> active;
      for (Index r = rows.begin; r < rows.end; ++r) {
        active.assign(causes.ones.row(r).begin(), causes.ones.row(r).end());
        active.push_back(static_cast<int>(m));
        tally.add(net, active, findings.ones.row(r), findings.unobserved.row(r));
      }
    });
  };
  const auto converge = [&](double tolerance) {
    if (report.stopped != Status::converged) return;
    iterate(workers, {"EM", options.max_iterations - report.iterations}, report,
            [&] { return (report.residual = read(false).update(net)) <= tolerance; });
  };
  for (int round = 0; round < 12 && !has_structure; ++round) {
    converge(std::max(options.tolerance, 1e-3));
    if (report.status != Status::converged || read(true).revise_edges(net) == 0) break;
  }
  converge(options.tolerance);

  check_causes_differ(causes, report);
  const Tally last = read(false);
  for (Index e = 0; e < net.weights.size(); ++e) {
    const Index j = e / net.findings();
    if (net.weights(e) == 0 || last.trials(j, e % net.findings()) > 0) continue;
    report.flag(FindingCode::too_little_data, "finding ", e % net.findings(), " is never observed",
                j < m ? concat(" while cause ", j, " is on") : "", ", so its ", j < m ? "weight" : "leak",
                " is a guess");
  }
  return net;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
NoisyOrFit<S> fit_from_logs(const BinaryRows& causes, const BinaryRows& findings, const LogsOptions& options) {
  Report report;
  const Estimate net = detail::fit_from_logs(causes, findings, options, report);
  return {net.network<S>(), report};
}
LATENT_INSTANTIATE(fit_from_logs);

}  // namespace latent::detail::erased
