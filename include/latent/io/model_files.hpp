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
  detail::ModelWriter writer;
  writer.write("", model);
  return writer.finish(Model::model_kind);
}

/// Saves a model in a folder, whole or not at all. Other files there are left alone.
template <SavedModel Model>
void save_model(const std::filesystem::path& folder, const Model& model) {
  const std::map<std::string, std::string> contents = model_files(model);
  std::filesystem::create_directories(folder);
  StagedFiles files;
  for (const auto& file : contents) files.add(folder / file.first, [&](std::ostream& out) { out << file.second; });
  files.commit();
}

/// Loads what `save_model` saved, in either precision. A folder that is damaged, or mixes two saves, is refused.
template <SavedModel Model>
Model load_model(const std::filesystem::path& folder) {
  detail::ModelReader reader(folder, Model::model_kind);
  Model model;
  reader.read("", model);
  reader.finish();
  return model;
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
