#pragma once

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <limits>
#include <string>

namespace latent::bench {

/// The most that this program has held, from Linux; 0 elsewhere. `getrusage` would count the parent's memory too.
inline double peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return 1024 * kibibytes;
}

/// Prints a fit's cost as JSON. Like the peers' in timing.py, its time is the best of up to three within a second.
inline void print_cost(const std::function<void()>& fit) {
  double best = std::numeric_limits<double>::infinity();
  double spent = 0;
  for (int repeat = 0; repeat < 3 && spent < 1; ++repeat) {
    const auto before = std::chrono::steady_clock::now();
    fit();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - before).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  std::cout << R"({"seconds": )" << best << R"(, "peak_bytes": )" << peak_resident_bytes() << "}\n";
}

}  // namespace latent::bench
