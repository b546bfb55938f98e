#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <latent/core/errors.hpp>
#include <latent/core/instruction_set.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/core/team.hpp>
#include <latent/core/types.hpp>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#if !defined(__clang__) && __has_include(<sys/wait.h>)
#include <pthread.h>

namespace latent::detail {

/// The child of a fork has none of its parent's threads, but GNU's OpenMP would wait for them. So they are dismissed
/// first, and both processes start new ones when they need them. LLVM's runtime sees to this itself.
inline const int survives_fork = pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

}  // namespace latent::detail
#endif
#endif

namespace latent {

/// The threads of one call, and the only code that names OpenMP.
///
/// While it lives, Eigen's own threading is off on this thread, since Eigen's results depend on its thread count. The
/// caller's setting comes back with the destructor. Work is cut into blocks by its size alone, and results are combined
/// in block order.
class Workers {
 public:
  /// In a team, all take the first member's seed, and a cancel on any member is a cancel on all.
  LATENT_APART explicit Workers(Run run = {}, const Team& team = solo) : run_(std::move(run)), team_(team) {
    require(run_.threads >= 0, "run.threads is ", run_.threads, ", but must be at least 0");
    require(detail::environments_limit.has_value(), "LATENT_INSTRUCTION_SET must be baseline, avx2 or avx512");
    run_.seed = team.agreed(run_.seed);
    if (team.size() > 1) {
      run_.progress = [&team, mine = std::move(run_.progress)](const Progress& progress) {
        return team.total(!mine || mine(progress) ? 0 : 1) == 0;
      };
    }
    if (run_.progress) {
      // Shared, so that a cancel within a stage that was given `run()` ends the whole call.
      cancelled_ = std::make_shared<bool>(false);
      run_.progress = [cancelled = cancelled_, ask = std::move(run_.progress)](const Progress& progress) {
        return !(*cancelled = *cancelled || !ask(progress));
      };
    }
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
  /// The processes that make this call together. The first of them decides ties, and when to stop.
  [[nodiscard]] const Team& team() const { return team_; }

  /// For a step too small to report its progress, or to be cancelled.
  [[nodiscard]] Workers quiet() const { return Workers({run_.seed, run_.threads}, team_); }

  /// Tells the caller where the work stands. False means cancel; after that, the caller is not asked again.
  [[nodiscard]] bool proceed(const Progress& progress) const { return !run_.progress || run_.progress(progress); }
  [[nodiscard]] bool cancelled() const { return cancelled_ && *cancelled_; }

  /// Says in the report if the call was cancelled, at any of its stages.
  LATENT_APART void record_cancel(Report& report) const {
    if (cancelled()) report.stop(Status::cancelled, "this is the best answer so far");
  }

  /// `proceed`, with a cancel recorded in the report.
  bool proceed(const Progress& progress, Report& report) const {
    if (!proceed(progress)) record_cancel(report);
    return !cancelled();
  }

  /// Runs task(0), ..., task(count - 1). A task may wait for a lower one. If any throw, the lowest one's exception is
  /// rethrown on the caller's thread.
  template <std::invocable<Index> Task>
  void for_each(Index count, const Task& task) const {
    run_blocks(count, 1, &task, [](const void* erased, Range one) { (*static_cast<const Task*>(erased))(one.begin); });
  }

  /// Runs task(range) on consecutive ranges of `block` indices that cover [0, count).
  template <std::invocable<Range> Task>
  void for_blocks(Index count, Index block, const Task& task) const {
    run_blocks(count, block, &task, [](const void* erased, Range some) { (*static_cast<const Task*>(erased))(some); });
  }

  /// The sum of term(range) over ranges of at least `block` indices that cover [0, count), for count > 0.
  template <std::invocable<Range> Term>
  auto sum_blocks(Index count, Index block, const Term& term) const {
    constexpr Index max_terms = 64;
    block = std::max(block, detail::divide_up(count, max_terms));
    std::vector<decltype(term(Range{}))> terms(detail::divide_up(count, block));
    for_blocks(count, block, [&](Range some) { terms[some.begin / block] = term(some); });
    auto sum = std::move(terms.front());
    for (Index i = 1; i < std::ssize(terms); ++i) sum += terms[i];
    return sum;
  }

  /// How the next tiled pass should divide a matrix's entries among its stripes. It follows the timing of earlier
  /// passes, and never shows in a result.
  [[nodiscard]] Vector<double>& stripe_shares() const { return stripe_shares_; }

 private:
  // Not a template, so that a program compiles one parallel region.
  LATENT_APART void run_blocks(Index size, Index block, const void* task, void (*invoke)(const void*, Range)) const {
    const Index count = detail::divide_up(size, block);
    const auto run_block = [&](Index i) { invoke(task, {i * block, std::min(size, (i + 1) * block)}); };
    const Index crew = std::min(threads(), count);
    if (crew <= 1) {
      for (Index i = 0; i < count; ++i) run_block(i);
      return;
    }
    struct alignas(128) Cursor {  // a cache line of its own
      std::atomic<Index> taken = 0;
    };
    std::vector<Cursor> cursors(crew);
    std::mutex failure_mutex;
    Index first_failed = count;
    std::exception_ptr failure;
    // Each thread has its own share of the tasks, so that from call to call it finds the same data in its cache. When
    // that is done it helps with the others'.
    const auto work = [&](Index me, Index members) {
      for (Index turn = 0; turn < members; ++turn) {
        const Index owner = (me + turn) % members;
        const Range share{owner * count / members, (owner + 1) * count / members};
        for (Index i = 0; (i = share.begin + cursors[owner].taken++) < share.end;) {
          try {
            run_block(i);
          } catch (...) {
            const std::scoped_lock lock(failure_mutex);
            if (i < first_failed) failure = std::current_exception();
            first_failed = std::min(first_failed, i);
          }
        }
      }
    };
#ifdef _OPENMP
#pragma omp parallel num_threads(crew)
    {
      omp_set_num_threads(1);
      work(omp_get_thread_num(), omp_get_num_threads());
    }
#else
    work(0, 1);
#endif
    if (failure) std::rethrow_exception(failure);
  }

  Run run_;
  const Team& team_;
  std::shared_ptr<bool> cancelled_;
  int callers_threads_ = 1;
  mutable Vector<double> stripe_shares_;
};

namespace detail {

/// The body of a call whose rows may be shared: work(workers) returns on all members, or throws on all. If it
/// ends in an Eigen expression, it must name its return type, or the expression outlives its operands.
template <std::invocable<const Workers&> Work>
auto with_workers(const Team& team, const Run& run, const Work& work) {
  return team.together([&] { return work(Workers(run, team)); });
}

}  // namespace detail

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
