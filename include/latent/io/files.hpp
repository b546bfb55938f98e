#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cerrno>
#include <concepts>
#include <filesystem>
#include <fstream>
#include <istream>
#include <latent/core/errors.hpp>
#include <ostream>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

namespace latent {

/// Runs `work`, and puts the file's name before the message of any `InvalidInput`.
template <std::invocable Work>
auto naming_file(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const InvalidInput& error) {
    reject(path.string(), ": ", error.what());
  }
}

namespace detail {

template <std::invocable<std::istream&> Read>
auto read_file(const std::filesystem::path& path, const Read& read) {
  return naming_file(path, [&] {
    std::error_code ignored;
    require(!std::filesystem::is_directory(path, ignored), "is a folder, but must be a file");
    std::ifstream stream(path, std::ios::binary);
    if (!stream) reject("cannot be opened: ", std::generic_category().message(errno));
    return read(stream);
  });
}

}  // namespace detail

/// Files that replace their targets only once all of them have been written whole.
///
/// Each is written beside its target under a temporary name, and `commit` renames them. Without it they are removed.
/// A failure to write throws `std::runtime_error`.
class StagedFiles {
 public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;

  ~StagedFiles() {
    std::error_code ignored;
    for (const auto& [staged, target] : files_) std::filesystem::remove(staged, ignored);
  }

  template <std::invocable<std::ostream&> Write>
  void add(const std::filesystem::path& target, const Write& write) {
    if (std::filesystem::is_directory(target)) throw std::runtime_error(target.string() + ": is a folder, not a file");
    std::filesystem::path staged = target;
    staged += concat(".", std::random_device{}(), ".part");
    files_.emplace_back(staged, target);
    std::ofstream stream(staged, std::ios::binary);
    stream.imbue(std::locale::classic());
    if (stream) write(stream);
    stream.close();
    if (!stream) throw std::system_error(errno, std::generic_category(), target.string() + ": cannot be written");
  }

  void commit() {
    for (const auto& [staged, target] : files_) std::filesystem::rename(staged, target);
    files_.clear();
  }

 private:
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> files_;
};

namespace detail {

template <std::invocable<std::ostream&> Write>
void write_file(const std::filesystem::path& path, const Write& write) {
  StagedFiles files;
  files.add(path, write);
  files.commit();
}

}  // namespace detail
}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
