#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/detail/npy_file.hpp>
#include <latent/io/file_rows.hpp>
#include <span>
#include <vector>

namespace latent {

namespace detail {

/// A matrix in an npy file. A vector is one column.
template <Real S>
class NpyShard {
 public:
  using Chunk = DenseView<S>;

  struct Buffer {
    static Index bytes(Index /*rows*/, Index entries) { return entries * Index{sizeof(S)}; }
    [[nodiscard]] Index capacity_bytes() const { return values.capacity_bytes(); }
    [[nodiscard]] Chunk view() const { return {values.data(), values.size() / cols, cols, Eigen::OuterStride<>(cols)}; }

    void start(Index columns, Index entries) {
      cols = columns;
      values.start(entries);
    }

    Index cols = 0;
    Filling<S> values;
  };

  explicit NpyShard(const std::filesystem::path& path) : file_(path) {
    require(shape().size() == 1 || shape().size() == 2, path.string(), ": the array has ", shape().size(),
            " dimensions, but a matrix has 2");
  }

  [[nodiscard]] Index rows() const { return shape()[0]; }
  [[nodiscard]] Index cols() const { return shape().size() == 2 ? shape()[1] : Index{rows() > 0}; }
  [[nodiscard]] Index entries_in(Range some) const { return some.size() * cols(); }

  void prepare(Range /*used*/) const {}
  void check_unchanged() const { file_.check_unchanged(); }

  void append(Range some, Buffer& buffer) {
    const std::span<S> values = buffer.values.take(entries_in(some));
    if (!file_.header().fortran_order) return file_.read(some.begin * cols(), values);
    Vector<S> column(some.size());
    for (Index j = 0; j < cols(); ++j) {
      file_.read(j * rows() + some.begin, {column.data(), static_cast<std::size_t>(column.size())});
      Matrix<S>::Map(values.data(), some.size(), cols()).col(j) = column;
    }
  }

 private:
  [[nodiscard]] const std::vector<Index>& shape() const { return file_.header().shape; }

  NpyFile<S> file_;
};

}  // namespace detail

/// The rows of an npy file, or of a list of them, as a dense row source: `NpyRows<float>("x.npy")`. The files may be of
/// any type and order that `read_npy` takes.
template <Real S>
using NpyRows = FileRows<detail::NpyShard<S>>;

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
