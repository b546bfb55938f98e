#pragma once

#include <istream>
#include <latent/core/report.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/topics/model.hpp>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace latent::detail {

inline constexpr Index topic_format_version = 1;

/// Reads "key values" lines in the order in which they were written.
class SettingsReader : public LineReader {
 public:
  using LineReader::LineReader;

  SettingsReader& key(std::string_view name) {
    if (!next_line()) fail("the file ends where ", name, " should be");
    const std::string_view found = field(name);
    if (found != name) fail("the line starts with ", excerpt(found), ", but must start with ", name);
    return *this;
  }

  double number(std::string_view name) { return key(name).real<double>(name); }
  Index count(std::string_view name) { return key(name).integer(name, 0, std::numeric_limits<Index>::max()); }

  Vector<double> numbers(std::string_view name) {
    std::vector<double> values;
    for (key(name); !at_line_end();) values.push_back(real<double>(name));
    return Vector<double>::Map(values.data(), std::ssize(values));
  }

  Status status() {
    const std::string_view name = key("status").field("the status");
    for (const Status known :
         {Status::converged, Status::iteration_limit, Status::assumption_violated, Status::cancelled}) {
      if (name == to_string(known)) return known;
    }
    fail(excerpt(name), " is not a status");
  }
};

/// Fills in all but the topics and the words, and returns the checksum.
template <Real S>
std::string read_topic_settings(std::istream& stream, TopicModel<S>& model) {
  SettingsReader reader(stream);
  const Index version = reader.count("latent-topics");
  if (version != topic_format_version) reader.fail("format ", version, " needs a later release of latent");
  std::string checksum(reader.key("checksum").field("the checksum"));
  model.priors = {reader.number("alpha"), reader.number("beta"), reader.number("background")};
  for (reader.key("anchors"); !reader.at_line_end();) {
    model.anchors.push_back(reader.integer("an anchor", 0, std::numeric_limits<Index>::max()));
  }
  model.weights = reader.numbers("weights").cast<S>();
  TopicReport& report = model.report;
  const Status status = reader.status();
  const std::string message(trim(reader.key("message").rest()));
  report.iterations = reader.count("iterations");
  report.passes = reader.count("passes");
  report.residual = reader.number("residual");
  report.rank = reader.count("rank");
  // The format keeps just the worst problem.
  if (status == Status::assumption_violated) {
    report.flag(report.rank < model.weights.size() ? FindingCode::too_many_components : FindingCode::misfit, message);
  } else {
    report.stop(status, message);
  }
  report.noise_floor = reader.number("noise_floor");
  report.eigenvalues = reader.numbers("eigenvalues");
  return checksum;
}

}  // namespace latent::detail
