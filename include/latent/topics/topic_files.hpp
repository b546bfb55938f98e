#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <latent/core/workers.hpp>
#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/npy.hpp>
#include <latent/io/vocabulary.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/topics/model.hpp>
#include <optional>
#include <string>

namespace latent {
namespace detail {

inline constexpr Index topic_format_version = 1;

/// Ties a model's three files together: FNV-1a over the topics, as floats, and the words.
template <Real S>
std::string topic_checksum(const TopicModel<S>& model) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::uint64_t value) { hash = (hash ^ value) * 0x100000001b3; };
  for (const S value : model.topics.template reshaped<Eigen::RowMajor>()) {
    add(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  }
  for (const std::string& word : model.vocabulary) {
    for (const char c : word + '\n') add(static_cast<unsigned char>(c));
  }
  return concat(std::hex, hash);
}

template <Real S>
void write_topic_settings(std::ostream& stream, const TopicModel<S>& model) {
  const auto line = [&](std::string_view key, const auto& numbers) {
    stream << key;
    for (const auto number : numbers) stream << ' ' << shortest(static_cast<double>(number));
    stream << '\n';
  };
  const TopicReport& report = model.report;
  std::string message = report.message;
  std::replace_if(message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, ' ');
  stream << "latent-topics " << topic_format_version << "\nchecksum " << topic_checksum(model) << "\nalpha "
         << shortest(model.priors.alpha) << "\nbeta " << shortest(model.priors.beta) << "\nbackground "
         << shortest(model.priors.background) << "\nanchors";
  for (const Index anchor : model.anchors) stream << ' ' << anchor;
  stream << '\n';
  line("weights", model.weights);
  stream << "status " << to_string(report.status) << "\nmessage " << message << "\niterations " << report.iterations
         << "\npasses " << report.passes << "\nresidual " << shortest(report.residual) << "\nrank " << report.rank
         << "\nnoise_floor " << shortest(report.noise_floor) << '\n';
  line("eigenvalues", report.eigenvalues);
}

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
  report.status = reader.status();
  report.message = trim(reader.key("message").rest());
  report.iterations = reader.count("iterations");
  report.passes = reader.count("passes");
  report.residual = reader.number("residual");
  report.rank = reader.count("rank");
  report.noise_floor = reader.number("noise_floor");
  report.eigenvalues = reader.numbers("eigenvalues");
  return checksum;
}

}  // namespace detail

/// Stages a model's files in `folder`, for a caller who commits them together with files of its own.
template <Real S>
void stage_topics(StagedFiles& files, const std::filesystem::path& folder, const TopicModel<S>& model) {
  detail::check_model(Workers({.threads = 1}), model);
  for (const std::string& word : model.vocabulary) {
    const bool plain =
        word.find_first_of(std::string_view("\n\r\0", 3)) == std::string::npos && !word.starts_with("\xEF\xBB\xBF");
    detail::require(!word.empty() && plain && detail::trim(word) == word, "the vocabulary holds ",
                    detail::excerpt(word), ", but a saved word must be one line of text, with no blanks around it");
  }
  std::filesystem::create_directories(folder);
  files.add(folder / "topics.npy", [&](std::ostream& stream) { write_npy(stream, model.topics); });
  files.add(folder / "vocabulary.txt", [&](std::ostream& stream) {
    for (const std::string& word : model.vocabulary) stream << word << '\n';
  });
  files.add(folder / "model.txt", [&](std::ostream& stream) { detail::write_topic_settings(stream, model); });
}

/// Saves the whole model in a folder, as `topics.npy`, `vocabulary.txt` and `model.txt`.
///
/// An earlier model there is replaced only once all three are written, and other files are left alone.
template <Real S>
void save_topics(const std::filesystem::path& folder, const TopicModel<S>& model) {
  StagedFiles files;
  stage_topics(files, folder, model);
  files.commit();
}

/// Loads what `save_topics` saved, in either precision. Files from different saves are refused, not mixed.
template <Real S>
TopicModel<S> load_topics(const std::filesystem::path& folder) {
  TopicModel<S> model;
  const std::string checksum = detail::read_file(
      folder / "model.txt", [&](std::istream& stream) { return detail::read_topic_settings(stream, model); });
  model.topics = read_npy<S>(folder / "topics.npy");
  model.vocabulary = read_vocabulary(folder / "vocabulary.txt");
  detail::naming_file(folder, [&] {
    detail::check_model(Workers({.threads = 1}), model);
    detail::require(checksum == "none" || checksum == detail::topic_checksum(model),
                    "topics.npy and vocabulary.txt are not the ones saved with model.txt; if a save is under way, load "
                    "again, and if you edited them, set the checksum in model.txt to none");
  });
  return model;
}

}  // namespace latent
