#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/npy.hpp>
#include <latent/io/vocabulary.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/detail/topic_files.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/topic_files.hpp>
#include <ostream>
#include <string>
#include <string_view>

namespace latent {

namespace detail {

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
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), hash, 16).ptr};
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

}  // namespace detail

template <Real S>
void stage_topics(StagedFiles& files, const std::filesystem::path& folder, const TopicModel<S>& model) {
  detail::check_model(Workers({.threads = 1}), model);
  for (const std::string& word : model.vocabulary) {
    const bool plain =
        word.find_first_of(std::string_view("\n\r\0", 3)) == std::string::npos && !word.starts_with("\xEF\xBB\xBF");
    require(!word.empty() && plain && trim(word) == word, "the vocabulary holds ", excerpt(word),
            ", but a saved word must be one line of text, with no blanks around it");
  }
  std::filesystem::create_directories(folder);
  files.add(folder / "topics.npy", [&](std::ostream& stream) { write_npy(stream, model.topics); });
  files.add(folder / "vocabulary.txt", [&](std::ostream& stream) {
    for (const std::string& word : model.vocabulary) stream << word << '\n';
  });
  files.add(folder / "model.txt", [&](std::ostream& stream) { detail::write_topic_settings(stream, model); });
}
LATENT_INSTANTIATE(stage_topics);

template <Real S>
TopicModel<S> load_topics(const std::filesystem::path& folder) {
  TopicModel<S> model;
  const std::string checksum = detail::read_file(
      folder / "model.txt", [&](std::istream& stream) { return detail::read_topic_settings(stream, model); });
  model.topics = read_npy<S>(folder / "topics.npy");
  model.vocabulary = read_vocabulary(folder / "vocabulary.txt");
  naming_file(folder, [&] {
    detail::check_model(Workers({.threads = 1}), model);
    require(checksum == "none" || checksum == detail::topic_checksum(model),
            "topics.npy and vocabulary.txt are not the ones saved with model.txt; if a save is under way, load "
            "again, and if you edited them, set the checksum in model.txt to none");
  });
  return model;
}
LATENT_INSTANTIATE(load_topics);

}  // namespace latent
