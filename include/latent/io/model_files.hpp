#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/core/fields.hpp>
#include <latent/io/detail/model_files.hpp>
#include <latent/io/files.hpp>
#include <map>
#include <string>

namespace latent {

/// The files of a model's folder, by name: `model.txt`, and an npy or Matrix Market file for each array.
template <SavedModel Model>
std::map<std::string, std::string> model_files(const Model& model) {
  detail::saved::ModelWriter writer;
  writer.write("", model);
  return writer.finish(Model::model_kind);
}

/// The name after `save_` of the model in a folder, or nothing.
inline std::string saved_kind(const std::filesystem::path& folder) {
  std::string word;
  std::ifstream(folder / "model.txt") >> word;
  constexpr std::string_view prefix = "latent-";
  return word.starts_with(prefix) ? word.substr(prefix.size()) : "";
}

/// Saves a model in a folder, whole or not at all. It replaces a model of the same kind, and no other file.
template <SavedModel Model>
void save_model(const std::filesystem::path& folder, const Model& model) {
  const std::map<std::string, std::string> contents = model_files(model);
  const bool holds_this_kind = saved_kind(folder) == Model::model_kind;
  for (const auto& file : contents) {
    require(holds_this_kind || !std::filesystem::exists(folder / file.first), (folder / file.first).string(),
            ": would be replaced, but is not part of a saved ", Model::model_kind);
  }
  std::filesystem::create_directories(folder);
  StagedFiles files;
  for (const auto& file : contents) files.add(folder / file.first, [&](std::ostream& out) { out << file.second; });
  files.commit();
}

/// Loads what `save_model` saved, in either precision. A folder that is damaged, or mixes two saves, is refused.
template <SavedModel Model>
Model load_model(const std::filesystem::path& folder) {
  detail::saved::ModelReader reader(folder, Model::model_kind);
  Model model;
  reader.read("", model);
  reader.finish();
  return model;
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
