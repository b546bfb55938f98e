#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <istream>
#include <latent/io/detail/npy_file.hpp>
#include <latent/io/detail/npy_header.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/file_rows.hpp>
#include <latent/io/files.hpp>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// Compressed sparse rows in a folder of npy files, named as by SciPy's `save_npz`.
template <Real S>
class CsrShard {
 public:
  using Chunk = SparseView<S>;

  struct Buffer {
    static Index bytes(Index rows, Index entries) {
      return (rows + entries) * Index{sizeof(int)} + entries * Index{sizeof(S)};
    }
    [[nodiscard]] Index capacity_bytes() const {
      return std::ssize(starts) * Index{sizeof(int)} + columns.capacity_bytes() + values.capacity_bytes();
    }
    [[nodiscard]] Chunk view() const {
      return {static_cast<Index>(starts.size()) - 1, cols, starts.data(), columns.data(), values.data()};
    }

    void start(Index width, Index entries) {
      cols = width;
      starts.assign(1, 0);
      columns.start(entries);
      values.start(entries);
    }

    Index cols = 0;
    std::vector<int> starts;
    Filling<int> columns;
    Filling<S> values;
  };

  explicit CsrShard(const std::filesystem::path& folder)
      : shape_(read_shape(folder)),
        start_file_(folder / "indptr.npy"),
        column_file_(folder / "indices.npy"),
        value_file_(folder / "data.npy") {
    require(length_of(start_file_) == rows() + 1, start_file_.path().string(), ": has ", length_of(start_file_),
            " entries, but must have one more than the ", rows(), " rows");
    require(length_of(value_file_) == length_of(column_file_), value_file_.path().string(), ": has ",
            length_of(value_file_), " entries, but must have ", length_of(column_file_), ", like indices.npy");
  }

  [[nodiscard]] Index rows() const { return shape_[0]; }
  [[nodiscard]] Index cols() const { return shape_[1]; }
  [[nodiscard]] Index entries_in(Range some) const { return start_of(some.end) - start_of(some.begin); }

  /// Reads where the rows that will be used start.
  void prepare(Range used) {
    first_row_ = used.begin;
    starts_.resize(used.size() + 1);
    start_file_.read(used.begin, starts_);
    const Index stored = length_of(column_file_);
    const auto is_bad_row = [&](Index start, Index next) { return next < start || next - start > cols(); };
    require(starts_.front() >= 0 && starts_.back() <= stored && (used.begin > 0 || starts_.front() == 0) &&
                (used.end < rows() || starts_.back() == stored) &&
                std::adjacent_find(starts_.begin(), starts_.end(), is_bad_row) == starts_.end(),
            start_file_.path().string(), ": must ascend from 0 to the ", stored, " entries, by at most ", cols(),
            " a row");
  }

  void check_unchanged() const {
    start_file_.check_unchanged();
    column_file_.check_unchanged();
    value_file_.check_unchanged();
  }

  void append(Range some, Buffer& buffer) {
    const Index first = std::ssize(buffer.starts) - 1;
    const Index shift = buffer.starts.back() - start_of(some.begin);
    for (Index i = some.begin; i < some.end; ++i) buffer.starts.push_back(static_cast<int>(start_of(i + 1) + shift));
    const std::span<int> columns = buffer.columns.take(entries_in(some));
    const std::span<S> values = buffer.values.take(entries_in(some));
    column_file_.read(start_of(some.begin), columns);
    value_file_.read(start_of(some.begin), values);
    for (Index i = some.begin; i < some.end && (some.end > checked_ || is_unsorted_); ++i) {
      const Index offset = entries_in({some.begin, i});
      sort_row(columns.subspan(offset, entries_in({i, i + 1})), values.data() + offset);
    }
    if (some.end <= checked_) return;
    const Chunk fresh(some.size(), cols(), &buffer.starts[first], buffer.columns.data(), buffer.values.data());
    naming_file(column_file_.path().parent_path(), [&] { check_block("the matrix", fresh, Sign::any, some.begin); });
    checked_ = some.end;
  }

 private:
  static std::array<Index, 2> read_shape(const std::filesystem::path& folder) {
    require(std::filesystem::is_directory(folder), folder.string(),
            std::filesystem::exists(folder) ? ": is a file, but must be a folder of CSR arrays" : ": is missing");
    if (std::filesystem::exists(folder / "format.npy")) {
      read_file(folder / "format.npy", [](std::istream& stream) {
        read_npy_header(stream);
        require(read_header_bytes(stream, 3) == "csr", "the format is not csr, but must be; save matrix.tocsr()");
      });
    }
    NpyFile<Index> file(folder / "shape.npy");
    std::array<Index, 2> shape{-1, -1};
    if (length_of(file) == 2) file.read(0, shape);
    require(0 <= shape[0] && shape[0] < std::int64_t{1} << 50 && 0 <= shape[1] && shape[1] <= max_sparse_index,
            file.path().string(), ": must hold the numbers of rows and columns, the second below 2^31");
    return shape;
  }

  /// SciPy leaves a row's entries in any order.
  void sort_row(std::span<int> columns, S* values) {
    if (std::is_sorted(columns.begin(), columns.end())) return;
    is_unsorted_ = true;
    std::vector<std::pair<int, S>> entries(columns.size());
    for (std::size_t e = 0; e < entries.size(); ++e) entries[e] = {columns[e], values[e]};
    std::ranges::sort(entries, {}, &std::pair<int, S>::first);
    for (std::size_t e = 0; e < entries.size(); ++e) std::tie(columns[e], values[e]) = entries[e];
  }

  template <class T>
  static Index length_of(const NpyFile<T>& file) {
    require(file.header().shape.size() == 1, file.path().string(), ": is not a vector, but must be");
    return file.header().shape[0];
  }

  [[nodiscard]] Index start_of(Index row) const { return starts_[row - first_row_]; }

  std::array<Index, 2> shape_;
  NpyFile<Index> start_file_;
  NpyFile<int> column_file_;
  NpyFile<S> value_file_;
  Index first_row_ = 0;
  std::vector<Index> starts_;
  Index checked_ = 0;  // later passes only compare checksums
  bool is_unsorted_ = false;
};

}  // namespace detail

/// The rows of a folder of CSR arrays, or of a list of them, as a sparse row source: `CsrRows<float>("corpus")`.
/// `convert_uci`, `convert_ldac` and `write_csr` make such folders. It keeps 8 bytes for each row.
template <Real S>
using CsrRows = FileRows<detail::CsrShard<S>>;

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
