#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <istream>
#include <latent/io/detail/npy_header.hpp>
#include <latent/io/detail/npy_types.hpp>
#include <latent/io/files.hpp>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace latent::detail {

/// Fletcher's checksum in several lanes, which keeps up with reading. It is meant for accidents, not for forgeries.
class Checksum {
 public:
  static constexpr Index block_bytes = 64;

  /// Reads whole blocks.
  void add(const char* bytes, Index size) {
    auto [sums, running] = lanes_;
    for (Index at = 0; at < size; at += block_bytes) {
      Words words;
      std::memcpy(words.data(), bytes + at, block_bytes);
      for (std::size_t lane = 0; lane < words.size(); ++lane) running[lane] += sums[lane] += words[lane];
    }
    lanes_ = {sums, running};
  }

  bool operator==(const Checksum&) const = default;

 private:
  using Words = std::array<std::uint64_t, block_bytes / 8>;
  std::array<Words, 2> lanes_{};
};

/// An npy file whose entries are read again and again, as T. It holds no descriptor, so there may be any number of
/// them; and it is not mapped, since truncating a mapped file kills its reader.
template <class T>
class NpyFile {
 public:
  explicit NpyFile(std::filesystem::path path) : path_(std::move(path)), stamp_(stamp_now()) {
    read_file(path_, [&](std::istream& stream) {
      header_ = read_npy_header(stream);
      type_ = find_npy_type<T>(header_.type);
      start_ = stream.tellg();
      check_npy_size(stream, header_, type_.bytes);
    });
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const NpyHeader& header() const { return header_; }

  void check_unchanged() const {
    const Stamp now = stamp_now();
    if (now == stamp_) return;
    reject(path_.string(), ": the file ",
           !std::filesystem::exists(path_) ? "has gone missing"
           : now.first < stamp_.first      ? "was truncated"
                                           : "was changed",
           " while it was in use");
  }

  /// The entries from `first` on, in the file's own order. They must be what they were the last time.
  void read(Index first, std::span<T> values) {
    constexpr Index batch = 1 << 15;  // stays in cache
    check_unchanged();
    read_file(path_, [&](std::istream& stream) {
      stream.seekg(start_ + first * type_.bytes);
      std::vector<char> stored(std::min<Index>(batch, std::ssize(values)) * type_.bytes + Checksum::block_bytes);
      Checksum checksum;
      for (Index done = 0; done < std::ssize(values); done += batch) {
        const std::span<T> part = values.subspan(done, std::min<Index>(batch, std::ssize(values) - done));
        const Index size = std::ssize(part) * type_.bytes;
        require(static_cast<bool>(stream.read(stored.data(), size)), "reading failed at entry ", first + done);
        checksum.add(stored.data(), size);
        type_.decode(header_, stored.data(), part);
      }
      require(checksums_.try_emplace({first, values.size()}, checksum).first->second == checksum,
              "the file was changed while it was in use");
    });
  }

 private:
  using Stamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;

  [[nodiscard]] Stamp stamp_now() const {
    std::error_code ignored;  // a missing file has a stamp of its own
    return {std::filesystem::file_size(path_, ignored), std::filesystem::last_write_time(path_, ignored)};
  }

  std::filesystem::path path_;
  Stamp stamp_;
  NpyHeader header_;
  NpyType<T> type_{};
  Index start_ = 0;
  std::map<std::pair<Index, std::size_t>, Checksum> checksums_;
};

}  // namespace latent::detail
