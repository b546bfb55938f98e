#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <latent/linalg/detail/kernels/rows.hpp>

#include "support/counters.hpp"

#ifdef LATENT_BENCH_OPENBLAS
#include <cblas.h>
#endif

namespace latent::bench {

template <class Work>
double median_seconds(const Work& work) {
  std::array<double, 5> seconds{};
  for (double& time : seconds) {
    const auto before = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - before).count();
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

/// Bytes a second, as one thread reads far more than its caches hold.
inline double memory_bandwidth() {
  static const double rate = [] {
    const Vector<float> x = Vector<float>::Ones(Index{1} << 26);
    return 4.0 * static_cast<double>(x.size()) /
           median_seconds([&] { benchmark::DoNotOptimize(detail::dot(x.data(), x.data(), x.size())); });
  }();
  return rate;
}

#ifdef LATENT_BENCH_OPENBLAS
/// C = op(A) B by OpenBLAS on one thread, for an m x n C.
template <Real S>
void openblas_gemm(bool transposed, int m, int n, int depth, const S* a, const S* b, S* c) {
  openblas_set_num_threads(1);
  const auto gemm = std::get<std::same_as<S, float> ? 0 : 1>(std::pair(&cblas_sgemm, &cblas_dgemm));
  gemm(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, m, n, depth, 1, a, transposed ? m : depth,
       b, n, 0, c, n);
}

/// OpenBLAS's operations a second on large square matrices, where it does best. It is measured beside each
/// kernel, so that both meet the same load.
template <Real S>
double gemm_rate() {
  constexpr int side = 768;
  static const Matrix<S> a = Matrix<S>::Ones(side, side);
  Matrix<S> c(side, side);
  return 2.0 * side * side * side /
         median_seconds([&] { openblas_gemm(false, side, side, side, a.data(), a.data(), c.data()); });
}
#endif

/// Reports a kernel's rate, and as "roofline" its share of the most that one thread's arithmetic and memory allow.
template <Real S>
void report_roofline(benchmark::State& state, double operations, [[maybe_unused]] double numbers_moved) {
  report_rate(state, "FLOP", operations);
#ifdef LATENT_BENCH_OPENBLAS
  report_rate(state, "roofline", std::max(operations / gemm_rate<S>(), sizeof(S) * numbers_moved / memory_bandwidth()));
#endif
}

}  // namespace latent::bench
