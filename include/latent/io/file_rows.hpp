#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <initializer_list>
#include <latent/core/detail/checks.hpp>
#include <latent/core/row_source.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace latent {

struct FileRowsOptions {
  /// Bytes of rows to hold. What one chunk leaves of it keeps others from being read again. One chunk of 2^23 entries
  /// is held whatever this says, and results never depend on it.
  Index memory = Index{1} << 28;
  /// Take only the rows of one of several equal parts, as a rank does of files that all can see.
  Index part = 0;
  Index parts = 1;
  /// The number of columns, where sparse shards may stop short of it. With 0 all must have the same number.
  Index columns = 0;
};

/// The rows of some files, one after another, as a row source. `NpyRows` and `CsrRows` are the two kinds.
///
/// Its chunks are those of the same rows in memory, so results have the same bits. Copies share their memory. A fault
/// in the files is thrown by the first use, not by the constructor: by then `MpiRows` can tell the other ranks of it.
template <class Shard>
class FileRows {
 public:
  using Scalar = typename Shard::Chunk::Scalar;
  using Chunk = typename Shard::Chunk;
  using Paths = std::vector<std::filesystem::path>;

  explicit FileRows(const Paths& shards, const FileRowsOptions& options = {}) {
    try {
      state_->open(shards, options);
    } catch (...) {
      fault_ = std::current_exception();
    }
  }

  explicit FileRows(const std::filesystem::path& path, const FileRowsOptions& options = {})
      : FileRows(Paths{path}, options) {}
  FileRows(std::initializer_list<std::filesystem::path> shards, const FileRowsOptions& options = {})
      : FileRows(Paths(shards), options) {}

  [[nodiscard]] Index rows() const { return state().rows; }
  [[nodiscard]] Index cols() const { return state().cols; }

  template <std::invocable<const Chunk&, Index> Visit>
  void for_each_chunk(const Visit& visit) const {
    for (const Piece& piece : state().pieces) piece.shard.check_unchanged();
    Buffer scratch;
    for (const Range chunk : state().chunks) visit(state().load(chunk, scratch).view(), chunk.begin);
  }

 private:
  using Buffer = typename Shard::Buffer;

  struct Piece {
    Shard shard;
    /// Its rows that are used, and what their numbers exceed the source's by.
    Range own = {};
    Index shift = 0;
  };

  struct State {
    void open(const Paths& paths, const FileRowsOptions& options) {
      detail::check_at_least("memory", options.memory, Index{0});
      detail::check_at_least("parts", options.parts, Index{1});
      detail::check_between("part", options.part, 0, options.parts - 1, "the last part");
      detail::check_at_least("columns", options.columns, Index{0});
      cols = options.columns;
      for (const std::filesystem::path& path : paths) add(path, options.columns > 0 && SparseRows<Chunk>);
      keep_only({rows * options.part / options.parts, rows * (options.part + 1) / options.parts});
      Index largest = 0;
      for (Range chunk; chunk.end < rows; chunks.push_back(chunk)) {
        chunk = chunk_at(chunk.end, rows, [&](Range some) { return entries_in(some); });
        largest = std::max(largest, Buffer::bytes(chunk.size(), entries_in(chunk)));
      }
      room = options.memory - largest;
    }

    void add(const std::filesystem::path& path, bool may_be_narrow) {
      Shard shard(path);
      if (cols == 0) cols = shard.cols();
      if (shard.rows() == 0) return;
      require(shard.cols() > 0, path.string(), ": has no columns, but must have some");
      require(shard.cols() == cols || (may_be_narrow && shard.cols() < cols), path.string(), ": has ", shard.cols(),
              " columns, but must have ", cols, ", like the other shards");
      const Range all{0, shard.rows()};
      pieces.push_back({std::move(shard), all, -rows});
      rows += all.end;
    }

    void keep_only(Range wanted) {
      for (Piece& piece : pieces) {
        piece.own = overlap(piece, wanted);
        piece.shift += wanted.begin;
      }
      std::erase_if(pieces, [](const Piece& piece) { return piece.own.size() <= 0; });
      for (Piece& piece : pieces) piece.shard.prepare(piece.own);
      rows = wanted.size();
    }

    static Range overlap(const Piece& piece, Range some) {
      return {std::max(piece.own.begin, some.begin + piece.shift), std::min(piece.own.end, some.end + piece.shift)};
    }

    /// Calls visit(shard, its rows) on the shards that hold some rows.
    template <std::invocable<Shard&, Range> Visit>
    void for_each_piece(Range some, const Visit& visit) {
      auto piece = std::partition_point(pieces.begin(), pieces.end(),
                                        [&](const Piece& p) { return p.own.end <= some.begin + p.shift; });
      for (; piece != pieces.end() && overlap(*piece, some).size() > 0; ++piece)
        visit(piece->shard, overlap(*piece, some));
    }

    Index entries_in(Range some) {
      Index entries = 0;
      for_each_piece(some, [&](const Shard& shard, Range own) { entries += shard.entries_in(own); });
      return entries;
    }

    const Buffer& load(Range chunk, Buffer& scratch) {
      const std::scoped_lock lock(mutex);
      if (const auto found = kept.find(chunk.begin); found != kept.end()) return found->second;
      const Index entries = entries_in(chunk);
      scratch.start(cols, entries);
      for_each_piece(chunk, [&](Shard& shard, Range own) { shard.append(own, scratch); });
      if (scratch.capacity_bytes() > room) return scratch;
      room -= scratch.capacity_bytes();
      return kept[chunk.begin] = std::exchange(scratch, {});
    }

    Index rows = 0;
    Index cols = 0;
    std::vector<Piece> pieces;
    std::vector<Range> chunks;
    std::mutex mutex;
    std::map<Index, Buffer> kept;
    Index room = 0;
  };

  [[nodiscard]] State& state() const {
    if (fault_) std::rethrow_exception(fault_);
    return *state_;
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
  std::exception_ptr fault_;
};

namespace detail {

/// Room that is filled from the front, and used again for the next chunk.
template <class T>
class Filling {
 public:
  void start(Index size) {
    if (size > storage_.size()) storage_.resize(size);
    filled_ = 0;
  }

  std::span<T> take(Index count) {
    return {storage_.data() + std::exchange(filled_, filled_ + count), static_cast<std::size_t>(count)};
  }

  [[nodiscard]] const T* data() const { return storage_.data(); }
  [[nodiscard]] Index size() const { return filled_; }
  [[nodiscard]] Index capacity_bytes() const { return storage_.size() * Index{sizeof(T)}; }

 private:
  Vector<T> storage_;
  Index filled_ = 0;
};

}  // namespace detail
}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
