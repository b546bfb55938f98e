#include "support/network.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <latent/core/top_indices.hpp>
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
  /// A column plays the role that heads it, or else the one at its place in `--columns`.
  EdgeList(const latent::Frame& frame, const latent::CsvOptions& options) : frame_(frame) {
    std::vector<Index> used;
    for (std::size_t place = 0; const Index j : latent::choose_columns(frame.headings(), options)) {
      std::size_t role = std::ranges::find(headings, ascii_lower(frame.headings()[j])) - headings.begin();
      if (role == headings.size() && !options.columns.empty()) role = place;
      ++place;
      if (role >= headings.size() || !texts_[role].empty()) continue;
      texts_[role] = frame.text(j);
      columns_[role] = used.emplace_back(j);
    }
    require(!texts_[cause].empty() && !texts_[finding].empty() && !texts_[weight].empty(),
            "it must have a header that names the columns cause, finding and weight; or give them in that order with "
            "--columns");
    for (std::vector<std::string>& cells : texts_) cells.resize(frame.rows());
    print_set_aside(frame.set_aside(used));

    for (row_ = 0; row_ < frame.rows(); ++row_) take_row();
    require(!weights_.empty(), "it has no edges");
  }

  enum Role : std::uint8_t { cause, finding, weight, prior, leak };
  static constexpr std::array<std::string_view, 5> headings{"cause", "finding", "weight", "prior", "leak"};

  NamedNetwork finish(const NetworkDefaults& defaults) {
    latent::SparseMatrix<double> weights(named_.causes.size(), named_.findings.size());
    std::vector<Eigen::Triplet<double>> edges;
    edges.reserve(weights_.size());
    for (const auto& [ends, value] : weights_) edges.emplace_back(ends.first, ends.second, value);
    weights.setFromTriplets(edges.begin(), edges.end());
    const latent::Vector<double> priors = complete("prior", priors_, named_.causes, defaults.prior);
    named_.net = {priors, complete("leak", leaks_, named_.findings, defaults.leak), weights};
    return std::move(named_);
  }

 private:
  void take_row() {
    const Index line = frame_.line(row_);
    const Index j = texts_[cause][row_].empty() ? -1 : named_.causes.add(texts_[cause][row_]);
    const Index i = texts_[finding][row_].empty() ? -1 : named_.findings.add(texts_[finding][row_]);
    const bool is_edge = j >= 0 && i >= 0;
    require(note(weight, weights_, std::pair(j, i)) == is_edge, "line ", line,
            ": an edge must have a cause, a finding and a weight");
    const bool has_prior = note(prior, priors_, j);
    const bool has_leak = note(leak, leaks_, i);
    require(is_edge || has_prior || has_leak, "line ", line, ": holds no edge, prior or leak");
    require((j >= 0 || !has_prior) && (i >= 0 || !has_leak), "line ", line,
            ": a prior needs a cause, and a leak a finding");
  }

  /// False if the row gives none.
  template <class Key>
  bool note(Role role, std::map<Key, double>& values, const Key& key) const {
    if (latent::is_missing(texts_[role][row_])) return false;
    const double value = frame_.value(row_, columns_[role]);
    require(0 <= value && value <= 1, "line ", frame_.line(row_), ": the ", headings[role], " is ",
            excerpt(texts_[role][row_]), ", but must be a number from 0 to 1");
    const double earlier = values.emplace(key, value).first->second;
    require(earlier == value, "line ", frame_.line(row_), ": the ", headings[role], " is ", value,
            ", but an earlier line has ", earlier);
    return true;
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

  const latent::Frame& frame_;
  /// These and the texts go by role.
  std::array<Index, headings.size()> columns_{};
  Index row_ = 0;
  std::array<std::vector<std::string>, headings.size()> texts_;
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

NamedNetwork read_network(const std::filesystem::path& path, const NetworkDefaults& defaults, TableOptions options) {
  require(!options.transpose, "--transpose does not apply to a network, which has an edge on each row");
  if (!std::filesystem::is_directory(path)) {
    options.csv.is_header = [](const std::vector<std::string>& cells) {
      return std::ranges::count(cells, "cause") == 1 && std::ranges::count(cells, "finding") == 1;
    };
    return latent::naming_file(path, [&] {
      return EdgeList(latent::Frame(read_text(path, options.encoding), options.csv), options.csv).finish(defaults);
    });
  }
  require(!defaults.prior && !defaults.leak, path.string(),
          ": has its own priors and leaks, so --prior and --leak do not apply");
  NamedNetwork named{latent::load_noisy_or<double>(path)};
  read_names(path / "causes.txt", named.net.causes(), named.causes);
  read_names(path / "findings.txt", named.net.findings(), named.findings);
  return named;
}

}  // namespace examples
