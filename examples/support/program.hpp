#pragma once

#include <CLI/CLI.hpp>
#include <chrono>
#include <functional>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>

namespace examples {

/// Adds --seed and --threads, and a progress bar if standard error is a terminal.
void add_run_options(CLI::App& app, latent::Run& run);

/// Lets `declare` add the options, parses them and runs `work`. Any error becomes one line on standard error and a
/// nonzero exit status.
int run_program(int argc, char** argv, const std::function<void(CLI::App&)>& declare,
                const std::function<void()>& work);

void clear_progress();

/// Times a fit, from construction to `finish`.
class FitTimer {
 public:
  /// Clears the progress bar, and prints how the fit went.
  void finish(const latent::Report& report) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace examples
