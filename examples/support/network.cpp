#include "support/network.hpp"

#include <utf8proc.h>
#include <latent/io/csv_records.hpp>

#include <algorithm>
#include <latent/core/top_indices.hpp>
#include <latent/io/cell_kinds.hpp>
#include <latent/io/vocabulary.hpp>
#include <latent/noisy_or/network_files.hpp>
#include <memory>

#include "support/input.hpp"

namespace examples {
namespace {

using latent::ascii_lower;
using latent::excerpt;
using latent::Index;
using latent::require;

std::string folded(const std::string& name) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> text(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
  require(text != nullptr, "the name ", excerpt(name), " is not UTF-8, but must be");
  return reinterpret_cast<const char*>(text.get());
}

/// The share of their pairs of neighbouring letters that two names have in common.
double likeness(const std::string& a, const std::string& b) {
  double shared = 0;
  for (std::size_t at = 0; at + 1 < a.size(); ++at) shared += b.find(a.substr(at, 2)) == std::string::npos ? 0 : 2;
  return shared / static_cast<double>(a.size() + b.size());
}

void read_names(const std::filesystem::path& path, Index count, Names& names) {
  if (std::filesystem::exists(path)) {
    for (const std::string& name : latent::read_vocabulary(path)) names.add(name);
    require(names.size() == count, path.string(), ": has ", names.size(), " different names, but must have ", count);
  }
  while (names.size() < count) names.add(std::to_string(names.size()));
}

/// Gathers the rows of an edge list. A probability may be given many times, if it is the same each time.
class EdgeList {
 public:
  explicit EdgeList(std::istream& stream) {
    const std::vector<latent::Record> records = latent::read_records(stream);
    const char separator = records.empty() ? ',' : latent::find_separator(records);
    for (const auto& [line, text] : records) {
      line_ = line;
      cells_ = latent::split_cells(text, separator);
      if (!text.starts_with("# ") && !take_header() && !header_.empty()) take_row();
    }
    require(!header_.empty(), "it must have a header that names the columns cause, finding and weight");
    require(!weights_.empty(), "it has no edges");
  }

  NamedNetwork finish(const NetworkDefaults& defaults) {
    latent::SparseMatrix<double> weights(named_.causes.size(), named_.findings.size());
    std::vector<Eigen::Triplet<double>> edges;
    edges.reserve(weights_.size());
    for (const auto& [ends, weight] : weights_) edges.emplace_back(ends.first, ends.second, weight);
    weights.setFromTriplets(edges.begin(), edges.end());
    const latent::Vector<double> priors = complete("prior", priors_, named_.causes, defaults.prior);
    named_.net = {priors, complete("leak", leaks_, named_.findings, defaults.leak), weights};
    return std::move(named_);
  }

 private:
  bool take_header() {
    std::vector<std::string> names = cells_;
    for (std::string& name : names) name = ascii_lower(name);
    const auto has = [&](const char* name) { return std::ranges::count(names, name) == 1; };
    if (!has("cause") || !has("finding") || !has("weight")) return false;
    header_ = names;
    return true;
  }

  void take_row() {
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    require(cells_.size() <= header_.size(), "line ", line_,
            ": has more cells than the header; quote any that hold the separator");
    const Index j = cell("cause").empty() ? -1 : named_.causes.add(cell("cause"));
    const Index i = cell("finding").empty() ? -1 : named_.findings.add(cell("finding"));
    const bool is_edge = j >= 0 && i >= 0;
    require(is_edge != cell("weight").empty(), "line ", line_, ": an edge must have a cause, a finding and a weight");
    require(is_edge || !cell(j >= 0 ? "prior" : "leak").empty(), "line ", line_, ": holds no edge, prior or leak");
    require((j >= 0 || cell("prior").empty()) && (i >= 0 || cell("leak").empty()), "line ", line_,
            ": a prior needs a cause, and a leak a finding");
    note("weight", weights_, std::pair(j, i));
    note("prior", priors_, j);
    note("leak", leaks_, i);
  }

  [[nodiscard]] std::string cell(const std::string& column) const {
    const Index place = std::ranges::find(header_, column) - header_.begin();
    return place < std::ssize(cells_) ? cells_[place] : "";
  }

  template <class Key>
  void note(const std::string& column, std::map<Key, double>& values, const Key& key) const {
    if (cell(column).empty()) return;
    const double value = latent::parse_cell(cell(column)).value_or(-1);
    require(0 <= value && value <= 1, "line ", line_, ": the ", column, " is ", excerpt(cell(column)),
            ", but must be a number from 0 to 1");
    const double earlier = values.emplace(key, value).first->second;
    require(earlier == value, "line ", line_, ": the ", column, " is ", value, ", but an earlier line has ", earlier);
  }

  static latent::Vector<double> complete(const std::string& column, const std::map<Index, double>& given,
                                         const Names& names, const std::optional<double>& fallback) {
    latent::Vector<double> all(names.size());
    for (Index i = 0; i < all.size(); ++i) {
      require(given.contains(i) || fallback.has_value(), excerpt(names[i]), " has no ", column,
              "; give it in a column named ", column, ", or pass --", column);
      all[i] = given.contains(i) ? given.at(i) : fallback.value_or(0);
    }
    return all;
  }

  std::vector<std::string> header_;
  Index line_ = 0;
  std::vector<std::string> cells_;
  NamedNetwork named_;
  std::map<std::pair<Index, Index>, double> weights_;
  std::map<Index, double> priors_;
  std::map<Index, double> leaks_;
};

}  // namespace

Index Names::add(const std::string& name) {
  const auto [place, is_new] = indices_.emplace(folded(name), size());
  if (is_new) names_.push_back(name);
  return place->second;
}

std::vector<Index> Names::find(const std::vector<std::string>& names) const {
  std::vector<Index> found;
  for (const std::string& name : names) {
    const std::string key = folded(std::string(latent::trim(name)));
    if (indices_.contains(key)) {
      found.push_back(indices_.at(key));
      continue;
    }
    latent::Vector<double> scores(size());
    for (const auto& [other, i] : indices_) scores[i] = likeness(key, other);
    std::string nearest;
    for (const Index i : latent::top_indices(scores, 3)) nearest += (nearest.empty() ? "" : ", ") + excerpt(names_[i]);
    latent::reject("no ", kind_, " is named ", excerpt(name), "; the nearest are ", nearest);
  }
  return found;
}

NamedNetwork read_network(const std::filesystem::path& path, const NetworkDefaults& defaults) {
  if (!std::filesystem::is_directory(path)) {
    return read_input(path, [&](std::istream& stream) { return EdgeList(stream).finish(defaults); });
  }
  require(!defaults.prior && !defaults.leak, path.string(),
          ": has its own priors and leaks, so --prior and --leak do not apply");
  NamedNetwork named{latent::load_noisy_or<double>(path)};
  read_names(path / "causes.txt", named.net.causes(), named.causes);
  read_names(path / "findings.txt", named.net.findings(), named.findings);
  return named;
}

}  // namespace examples
