#pragma once

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <limits>
#include <string>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace latent::bench {

/// A size in this process's status, from Linux; 0 elsewhere.
inline double status_bytes(const std::string& label) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == label) status >> kibibytes;
  }
  return 1024 * kibibytes;
}

/// The most that this program has held. `getrusage` would count the parent's memory too.
inline double peak_resident_bytes() { return status_bytes("VmHWM:"); }

/// Prints a fit's cost as JSON, measured as records.py measures the peers': the best time of up to three runs within a
/// second, and the growth of the peak resident set in the first, without the pages of code.
inline void print_cost(const std::function<void()>& fit) {
#ifdef __GLIBC__
  malloc_trim(0);  // or the fit would reuse freed pages unseen
#endif
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
  const double held = status_bytes("RssAnon:");
  double growth = 0;
  double best = std::numeric_limits<double>::infinity();
  double spent = 0;
  for (int repeat = 0; repeat < 3 && spent < 1; ++repeat) {
    const auto before = std::chrono::steady_clock::now();
    fit();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - before).count();
    if (repeat == 0) growth = peak_resident_bytes() - status_bytes("RssFile:") - held;
    best = std::min(best, seconds);
    spent += seconds;
  }
  std::cout << R"({"seconds": )" << best << R"(, "peak_bytes": )" << growth << "}\n";
}

}  // namespace latent::bench
