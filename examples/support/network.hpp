#pragma once

#include <filesystem>
#include <latent/noisy_or/model.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/table_options.hpp"

namespace examples {

/// The names of causes or of findings, which match in any letter case.
class Names {
 public:
  explicit Names(std::string kind) : kind_(std::move(kind)) {}

  [[nodiscard]] latent::Index size() const { return std::ssize(names_); }
  [[nodiscard]] const std::string& operator[](latent::Index i) const { return names_[i]; }

  /// A new name gets the next index.
  latent::Index add(const std::string& name);

  /// An unknown name is refused, with the nearest that there are.
  [[nodiscard]] std::vector<latent::Index> find(const std::vector<std::string>& names) const;

 private:
  std::string kind_;
  std::vector<std::string> names_;
  std::map<std::string, latent::Index> indices_;
};

struct NamedNetwork {
  latent::NoisyOr<double> net;
  Names causes{"cause"};
  Names findings{"finding"};
};

/// For the causes and findings to which an edge list gives none.
struct NetworkDefaults {
  std::optional<double> prior;
  std::optional<double> leak;
};

/// Reads a saved network's folder, with any causes.txt and findings.txt; or a table whose header names the columns
/// cause, finding and weight, and perhaps prior and leak.
NamedNetwork read_network(const std::filesystem::path& path, const NetworkDefaults& defaults, TableOptions options);

}  // namespace examples
