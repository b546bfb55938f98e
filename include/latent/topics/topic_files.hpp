#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/files.hpp>
#include <latent/topics/model.hpp>

namespace latent {

/// Stages a model's files in `folder`, for a caller who commits them together with files of its own.
template <Real S>
void stage_topics(StagedFiles& files, const std::filesystem::path& folder, const TopicModel<S>& model);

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
TopicModel<S> load_topics(const std::filesystem::path& folder);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/topic_files-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
