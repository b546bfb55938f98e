#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <functional>
#include <latent/core/fields.hpp>
#include <latent/core/types.hpp>
#include <string_view>

namespace latent {

/// Where a fit stands. A stage may finish before `done` reaches `limit`.
struct Progress {
  std::string_view stage = {};
  Index done = 0;
  Index limit = 0;
};

/// How a call runs: the last member of every options struct.
struct Run {
  /// One seed gives the same bits at any thread count, in one build and with one instruction set.
  std::int64_t seed = 0;
  /// 0 takes OpenMP's default.
  int threads = 0;
  /// Called on the caller's thread between steps. Return false to cancel and get the best answer so far.
  std::function<bool(const Progress&)> progress = {};
  LATENT_FIELDS(seed, threads);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
