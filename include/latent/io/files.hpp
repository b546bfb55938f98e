#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cerrno>
#include <concepts>
#include <filesystem>
#include <fstream>
#include <istream>
#include <latent/core/errors.hpp>
#include <mutex>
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

inline std::ifstream open_file(const std::filesystem::path& path) {
  std::error_code ignored;
  require(!std::filesystem::is_directory(path, ignored), "is a folder, but must be a file");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) reject("cannot be opened: ", std::generic_category().message(errno));
  return stream;
}

template <std::invocable<std::istream&> Read>
auto read_file(const std::filesystem::path& path, const Read& read) {
  return naming_file(path, [&] {
    std::ifstream stream = open_file(path);
    return read(stream);
  });
}

}  // namespace detail

/// Files that replace their targets only once all of them have been written whole.
///
/// Each is written beside its target under a temporary name, and `commit` renames them. Without it they are removed.
/// A link is followed, a file keeps its permissions, and a pipe or a device is written to at once. A failure to write
/// throws `std::runtime_error`.
class StagedFiles {
 public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;

  ~StagedFiles() {
    const std::scoped_lock lock(mutex);
    remove_parts(this);
  }

  template <std::invocable<std::ostream&> Write>
  void add(const std::filesystem::path& target, const Write& write) {
    std::ofstream stream = open(target);
    if (stream) write(stream);
    stream.close();
    if (!stream) throw std::system_error(errno, std::generic_category(), target.string() + ": cannot be written");
  }

  void commit() {
    const std::scoped_lock lock(mutex);
    for (const Part& part : parts) {
      if (part.owner == this) std::filesystem::rename(part.staged, part.target);
    }
    std::erase_if(parts, [&](const Part& part) { return part.owner == this; });
  }

  /// For a program that is told to stop: lets a commit finish, removes all other temporary files, and calls `stop`,
  /// before which no more are made. It takes a lock, so call it from a thread and not from a signal handler.
  template <std::invocable Stop>
  static void abandon_all(const Stop& stop) {
    const std::scoped_lock lock(mutex);
    remove_parts(nullptr);
    stop();
  }

 private:
  struct Part {
    const StagedFiles* owner;
    std::filesystem::path staged;
    std::filesystem::path target;
  };

  std::ofstream open(std::filesystem::path target) const {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::file_status status = fs::status(target, ignored);
    if (fs::is_directory(status)) throw std::runtime_error(target.string() + ": is a folder, not a file");
    std::ofstream stream;
    stream.imbue(std::locale::classic());
    // The type is `none` for a loop of links, which then fails to open.
    if (fs::is_other(status) || status.type() == fs::file_type::none) {
      stream.open(target, std::ios::binary);
      return stream;
    }
    while (fs::is_symlink(target, ignored)) target = target.parent_path() / fs::read_symlink(target);
    const fs::path staged = target.parent_path() / concat("latent-", std::random_device{}(), ".part");
    const std::scoped_lock lock(mutex);
    parts.push_back({this, staged, target});
    stream.open(staged, std::ios::binary);
    if (stream && fs::exists(status)) fs::permissions(staged, status.permissions(), ignored);
    return stream;
  }

  /// Of one owner, or of all.
  static void remove_parts(const StagedFiles* owner) {
    std::error_code ignored;
    std::erase_if(parts, [&](const Part& part) {
      if (owner != nullptr && part.owner != owner) return false;
      std::filesystem::remove(part.staged, ignored);
      return true;
    });
  }

  static inline std::mutex mutex;
  static inline std::vector<Part> parts;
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
