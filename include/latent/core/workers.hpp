#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <latent/core/errors.hpp>
#include <latent/core/run.hpp>
#include <latent/core/types.hpp>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace latent {

/// The threads of one call, and the only code that names OpenMP.
///
/// While it lives, Eigen's own threading is off on this thread, since Eigen's results depend on its thread count. The
/// caller's setting comes back with the destructor. Work is cut into blocks by its size alone, and results are combined
/// in block order.
class Workers {
 public:
  explicit Workers(Run run = {}) : run_(std::move(run)) {
    detail::require(run_.threads >= 0, "run.threads is ", run_.threads, ", but must be at least 0");
#ifdef _OPENMP
    callers_threads_ = omp_get_max_threads();
    omp_set_num_threads(1);
#else
    run_.threads = 1;
#endif
    if (run_.threads == 0) run_.threads = callers_threads_;
  }

  ~Workers() {
#ifdef _OPENMP
    omp_set_num_threads(callers_threads_);
#endif
  }

  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// The run with its thread count settled. Pass this one to the public stages that a call is made of.
  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] Index threads() const { return run_.threads; }

  /// Tells the caller where the work stands. False means cancel.
  [[nodiscard]] bool proceed(const Progress& progress) const { return !run_.progress || run_.progress(progress); }

  /// Runs task(0), ..., task(count - 1), starting them in that order. If any throw, the lowest one's exception is
  /// rethrown on the caller's thread.
  template <std::invocable<Index> Task>
  void for_each(Index count, const Task& task) const {
    run_tasks(count, &task, [](const void* erased, Index i) { (*static_cast<const Task*>(erased))(i); });
  }

  /// Runs task(range) on consecutive ranges of `block` indices that cover [0, count).
  template <std::invocable<Range> Task>
  void for_blocks(Index count, Index block, const Task& task) const {
    for_each(detail::divide_up(count, block), [&](Index i) { task(nth_block(i, block, count)); });
  }

  /// The sum of term(range) over ranges of at least `block` indices that cover [0, count), for count > 0.
  template <std::invocable<Range> Term>
  auto sum_blocks(Index count, Index block, const Term& term) const {
    constexpr Index max_terms = 64;
    block = std::max(block, detail::divide_up(count, max_terms));
    std::vector<decltype(term(Range{}))> terms(detail::divide_up(count, block));
    for_each(std::ssize(terms), [&](Index i) { terms[i] = term(nth_block(i, block, count)); });
    auto sum = std::move(terms.front());
    for (Index i = 1; i < std::ssize(terms); ++i) sum += terms[i];
    return sum;
  }

  /// Runs task(row, column) on a grid, each cell after the one above it and the one to its left. A thread works its way
  /// down one column, so the columns overlap like the stages of a pipeline.
  template <std::invocable<Index, Index> Task>
  void wavefront(Index rows, Index columns, const Task& task) const {
    std::vector<std::atomic<Index>> rows_done(columns);
    for_each(columns, [&](Index column) {
      try {
        for (Index row = 0; row < rows; ++row) {
          while (column > 0 && rows_done[column - 1] <= row) std::this_thread::yield();
          task(row, column);
          rows_done[column] = row + 1;
        }
      } catch (...) {
        rows_done[column] = rows;  // or the next column would wait for ever
        throw;
      }
    });
  }

 private:
  static Range nth_block(Index n, Index block, Index count) { return {n * block, std::min(count, (n + 1) * block)}; }

  // Not a template, so that a program compiles one parallel region.
  void run_tasks(Index count, const void* task, void (*invoke)(const void*, Index)) const {
    [[maybe_unused]] const int team = static_cast<int>(std::min(threads(), count));
    if (team <= 1) {
      for (Index i = 0; i < count; ++i) invoke(task, i);
      return;
    }
    std::atomic<Index> next = 0;
    std::mutex failure_mutex;
    Index first_failed = count;
    std::exception_ptr failure;
#ifdef _OPENMP
#pragma omp parallel num_threads(team)
#endif
    {
#ifdef _OPENMP
      omp_set_num_threads(1);
#endif
      for (Index i = next++; i < count; i = next++) {
        try {
          invoke(task, i);
        } catch (...) {
          const std::scoped_lock lock(failure_mutex);
          if (i < first_failed) {
            first_failed = i;
            failure = std::current_exception();
          }
        }
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  Run run_;
  int callers_threads_ = 1;
};

}  // namespace latent
