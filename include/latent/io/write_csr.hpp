#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <istream>
#include <latent/core/row_source.hpp>
#include <latent/io/detail/ldac.hpp>
#include <latent/io/detail/npy_header.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/detail/uci.hpp>
#include <latent/io/files.hpp>
#include <latent/io/ldac.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/npy.hpp>
#include <latent/io/uci.hpp>
#include <ostream>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// An npy vector whose length is known only at its end. Any length gives a header of the same size.
template <class T>
class GrowingNpy {
 public:
  explicit GrowingNpy(std::ostream& stream) : stream_(stream) { write_npy_header<T>(stream, {0}); }

  [[nodiscard]] Index size() const { return size_; }

  void add(T value) {
    ++size_;
    waiting_.push_back(value);
    if (waiting_.size() == 1U << 16U) flush();
  }

  void finish() {
    flush();
    write_npy_header<T>(stream_.seekp(0), {size_});
  }

 private:
  void flush() {
    stream_.write(reinterpret_cast<const char*>(waiting_.data()), std::ssize(waiting_) * Index{sizeof(T)});
    waiting_.clear();
  }

  std::ostream& stream_;
  std::vector<T> waiting_;
  Index size_ = 0;
};

/// Writes CSR arrays from entries that come row by row. It holds one row, in which entries at one place are added up.
template <Real S>
class CsrWriter {
 public:
  CsrWriter(std::ostream& starts, std::ostream& columns, std::ostream& values)
      : starts_(starts), columns_(columns), values_(values) {
    starts_.add(0);
  }

  /// The one being filled.
  [[nodiscard]] Index row() const { return starts_.size() - 1; }

  void add(Index row, Index column, S value) {
    move_to(row);
    entries_.emplace_back(static_cast<int>(column), value);
  }

  void finish(Index rows) {
    move_to(rows);
    starts_.finish();
    columns_.finish();
    values_.finish();
  }

 private:
  void move_to(Index next) {
    for (; row() < next; entries_.clear(), starts_.add(columns_.size())) {
      std::sort(entries_.begin(), entries_.end());
      for (auto entry = entries_.begin(); entry != entries_.end();) {
        auto [column, sum] = *entry;
        while (++entry != entries_.end() && entry->first == column) sum += entry->second;
        columns_.add(column);
        values_.add(sum);
      }
    }
  }

  GrowingNpy<Index> starts_;
  GrowingNpy<int> columns_;
  GrowingNpy<S> values_;
  std::vector<std::pair<int, S>> entries_;
};

/// Writes a folder of CSR arrays, whole or not at all.
template <Real S>
void write_csr_folder(const std::filesystem::path& folder, const std::function<SparseShape(CsrWriter<S>&)>& fill) {
  std::filesystem::create_directories(folder);
  StagedFiles files;
  SparseShape shape;
  files.add(folder / "indptr.npy", [&](std::ostream& starts) {
    files.add(folder / "indices.npy", [&](std::ostream& columns) {
      files.add(folder / "data.npy", [&](std::ostream& values) {
        CsrWriter<S> writer(starts, columns, values);
        shape = fill(writer);
        writer.finish(shape.rows);
      });
    });
  });
  files.add(folder / "shape.npy", [&](std::ostream& out) { write_npy(out, Vector<Index>{{shape.rows, shape.cols}}); });
  files.commit();
}

/// Converts what parse(reader, add) finds.
template <Real S, class Parse>
void convert_counts(std::istream& stream, const std::filesystem::path& folder, const Parse& parse) {
  write_csr_folder<S>(folder, [&](CsrWriter<S>& writer) {
    LineReader reader(stream, "#%");
    Index entries = 0;
    const SparseShape shape = parse(reader, [&](Index row, Index column, S count) {
      if (row < writer.row()) {
        reader.fail("document ", row + 1, " follows document ", writer.row() + 1,
                    ", but a file that is converted must be sorted by document");
      }
      check_empty_room({row + 1, 1, reader.line_number()}, ++entries);
      writer.add(row, column, count);
    });
    check_empty_room(shape, entries);
    return shape;
  });
}

}  // namespace detail

/// Writes a matrix or a sparse source as a folder for `CsrRows`.
template <SparseData Data>
void write_csr(const std::filesystem::path& folder, const Data& x) {
  const auto& source = sparse_rows_of(x);
  detail::check_between("the number of columns", source.cols(), 0, detail::max_sparse_index, "2^31");
  detail::write_csr_folder<ScalarOf<Data>>(folder, [&](auto& writer) {
    source.for_each_chunk([&](const auto& chunk, Index first) {
      for (Index i = 0; i < chunk.rows(); ++i) {
        const auto [columns, values, size] = chunk.row(i);
        for (Index e = 0; e < size; ++e) writer.add(first + i, columns[e], values[e]);
      }
    });
    return detail::SparseShape{source.rows(), source.cols()};
  });
}

/// Turns what `read_uci` reads into a folder for `CsrRows`, one document at a time. The documents must be in order.
template <Real S>
void convert_uci(std::istream& stream, const std::filesystem::path& folder) {
  detail::convert_counts<S>(stream, folder, detail::parse_uci<S>);
}

template <Real S>
void convert_uci(const std::filesystem::path& path, const std::filesystem::path& folder) {
  detail::read_file(path, [&](std::istream& stream) { convert_uci<S>(stream, folder); });
}

/// Turns what `read_ldac` reads into a folder for `CsrRows`, one document at a time.
template <Real S>
void convert_ldac(std::istream& stream, const std::filesystem::path& folder, Index words = 0) {
  detail::convert_counts<S>(stream, folder, [&](LineReader& reader, const detail::AddEntry<S>& add) {
    return detail::parse_ldac<S>(reader, add, words);
  });
}

template <Real S>
void convert_ldac(const std::filesystem::path& path, const std::filesystem::path& folder, Index words = 0) {
  detail::read_file(path, [&](std::istream& stream) { convert_ldac<S>(stream, folder, words); });
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
