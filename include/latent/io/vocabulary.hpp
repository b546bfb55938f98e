#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/files.hpp>
#include <string>
#include <vector>

namespace latent {

/// Reads a word from each line that is not blank, without the blanks around it.
LATENT_LINKED std::vector<std::string> read_vocabulary(std::istream& stream);

inline std::vector<std::string> read_vocabulary(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_vocabulary(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/vocabulary-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
