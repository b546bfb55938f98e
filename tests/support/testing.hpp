#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <latent/core.hpp>
#include <limits>
#include <random>
#include <string>

#include "support/catch.hpp"

/// Checks that an expression throws `InvalidInput` with `text` in its message.
#define CHECK_REJECTS(text, ...)                                                 \
  do {                                                                           \
    const std::string message = latent::rejection([&] { (void)(__VA_ARGS__); }); \
    INFO(message);                                                               \
    CHECK(message.find(text) != std::string::npos);                              \
  } while (false)

namespace latent {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class Call>
std::string rejection(const Call& call) {
  try {
    call();
  } catch (const InvalidInput& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// The largest difference between two matrices' entries; NaN or another shape gives infinity.
inline double max_difference(const Matrix<double>& a, const Matrix<double>& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || !(a - b).allFinite())
    return std::numeric_limits<double>::infinity();
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

template <class A, class B>
double max_difference(const A& a, const B& b) {
  return max_difference(Matrix<double>(a.template cast<double>()), Matrix<double>(b.template cast<double>()));
}

/// A file of the real data. Without the data, the case ends with the words that make CTest report it as skipped.
inline std::filesystem::path data_file(const std::string& name) {
  const char* const folder = std::getenv("LATENT_DATA_DIR");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (folder == nullptr) FAIL("LATENT_DATA_DIR is not set");
  return std::filesystem::path(folder) / name;
}

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directories(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] Index file_count() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / concat("latent-", std::random_device{}());
};

inline std::string file_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace latent
