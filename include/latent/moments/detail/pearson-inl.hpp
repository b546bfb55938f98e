#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/moments/detail/pearson.hpp>
#include <latent/moments/pearson.hpp>
#include <latent/moments/pearson_root.hpp>
#include <vector>

namespace latent::detail::erased {

LATENT_LINKED std::vector<PearsonRoot> pearson_roots(const DenseSource& x, const Vector<double>& weights,
                                                     const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) -> std::vector<PearsonRoot> {
    DenseReader rows(workers, x, weights);
    check_columns("x", rows.cols(), "a sample of numbers", 1);
    const double deviation = std::sqrt(rows.centre()[0]);
    if (deviation == 0) return {};
    const Cumulants cumulants = projected_cumulants(rows, Matrix<double>::Constant(1, 1, 1 / deviation))[0].first;
    std::vector<PearsonRoot> roots = detail::pearson_roots(cumulants, rows.sample_size());
    for (PearsonRoot& root : roots) {
      for (double& mean : root.means) mean = rows.origin()[0] + deviation * mean;
      for (double& own : root.deviations) own *= deviation;
    }
    return roots;
  });
}

}  // namespace latent::detail::erased
