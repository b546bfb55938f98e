#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#ifdef __linux__
#include <sys/mman.h>
#endif

/// Getting fresh memory for a large file takes longer than parsing it. Linux offers two ways around that.
namespace latent::detail {

struct Memory {
  std::shared_ptr<const void> owner = {};
  std::string_view view = {};
};

/// Empty if the file is small or cannot be mapped.
inline Memory map_large_file([[maybe_unused]] const std::filesystem::path& path) {
#ifdef __linux__
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  std::FILE* const file = error || size < 1 << 22 ? nullptr : std::fopen(path.c_str(), "rb");
  if (file == nullptr) return {};
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  std::fclose(file);
  if (start != MAP_FAILED)
    return {{start, [size](void* mapped) { munmap(mapped, size); }}, {static_cast<char*>(start), size}};
#endif
  return {};
}

/// For memory that has not been touched yet.
template <class T>
void prefer_huge_pages([[maybe_unused]] T* data, [[maybe_unused]] std::size_t count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 1 << 21;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % page;
  if (count * sizeof(T) > 2 * page)
    madvise(reinterpret_cast<char*>(data) + skipped, (count * sizeof(T) - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace latent::detail
