#pragma once

#include <complex>
#include <filesystem>
#include <optional>
#include <string>

#include "support/table_options.hpp"

namespace examples {

struct SignalOptions {
  /// The column of times, or else the time between samples.
  std::string time = {};
  std::optional<double> step = {};
  /// Two columns hold real and imaginary parts.
  bool complex = false;
  TableOptions table = {{.allow_missing = true}};
};

struct Recording {
  latent::Vector<std::complex<double>> samples = {};
  double step = 1;
  /// The times came from dates.
  bool in_days = false;
};

/// The longest stretch of a table that is evenly sampled and has no missing value.
Recording read_signal(const std::filesystem::path& path, const SignalOptions& options);

}  // namespace examples
