// The C++ calls that compare_calls.py times beside their Python forms, in the same process and on the same memory.
#include <chrono>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/nmf/separable_nmf.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/topics/fit_topics.hpp>

/// Returns the seconds, and puts the result's main array in `out`. `starts` and `columns` are for topics alone.
extern "C" double direct_call(const char* function, int rows, int cols, const double* values, const int* starts,
                              const int* columns, int k, double* out) {
  const std::string_view name = function;
  const auto x = latent::Matrix<double>::Map(values, rows, cols);
  const latent::Run run{.threads = 1};
  const auto before = std::chrono::steady_clock::now();
  const auto finish = [&](const auto& result) {
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - before;
    std::copy_n(result.data(), result.size(), out);
    return seconds.count();
  };
  if (name == "fit_gaussian_mixture") return finish(latent::fit_gaussian_mixture(x, k, {.run = run}).means);
  if (name == "fit_ica") return finish(latent::fit_ica(x, k, {.run = run}).components);
  if (name == "separable_nmf") return finish(latent::separable_nmf(x, k, {.run = run}).components);
  if (name == "robust_mean") return finish(latent::robust_mean(x, 0.1, {.run = run}).mean);
  const Eigen::Map<const latent::SparseMatrix<double>> counts(rows, cols, starts[rows], starts, columns, values);
  return finish(latent::fit_topics(counts, k, {.run = run}).topics);
}
