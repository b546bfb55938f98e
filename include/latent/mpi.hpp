#pragma once
#include <latent/core/detail/hide_macros.hpp>

// Only MPI's C interface is used. Open MPI's C++ one does not compile without warnings.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#endif
#include <mpi.h>
#include <algorithm>
#include <latent/core/shared_rows.hpp>
#include <latent/core/team.hpp>
#include <memory>
#include <span>
#include <utility>

namespace latent {

/// The ranks of a communicator, which must outlive it. MPI is called only on the thread that calls the library.
class MpiTeam final : public Team {
 public:
  explicit MpiTeam(MPI_Comm communicator) : communicator_(communicator) {
    int started = 0;
    MPI_Initialized(&started);
    require(started != 0, "MPI has not been started; call MPI_Init_thread first");
    require(communicator != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL, but must hold this process");
    check(MPI_Comm_rank(communicator, &rank_));
    check(MPI_Comm_size(communicator, &size_));
  }

  [[nodiscard]] Index rank() const override { return rank_; }
  [[nodiscard]] Index size() const override { return size_; }

  /// The size of all the buffers that this rank has handed to MPI.
  [[nodiscard]] Index bytes_communicated() const { return bytes_; }

 private:
  void add(std::span<float> numbers) const override { reduce(numbers, MPI_FLOAT, MPI_SUM); }
  void add(std::span<double> numbers) const override { reduce(numbers, MPI_DOUBLE, MPI_SUM); }
  void take_largest(std::span<std::int64_t> numbers) const override { reduce(numbers, MPI_INT64_T, MPI_MAX); }

  void broadcast(std::span<std::byte> bytes, Index from) const override {
    in_pieces(bytes, [&](std::byte* piece, int count) {
      return MPI_Bcast(piece, count, MPI_BYTE, static_cast<int>(from), communicator_);
    });
  }

  template <class T>
  void reduce(std::span<T> numbers, MPI_Datatype type, MPI_Op operation) const {
    in_pieces(numbers, [&](T* piece, int count) {
      return MPI_Allreduce(MPI_IN_PLACE, piece, count, type, operation, communicator_);
    });
  }

  /// MPI counts in `int`.
  template <class T, std::invocable<T*, int> Exchange>
  void in_pieces(std::span<T> all, const Exchange& exchange) const {
    constexpr std::size_t most = std::size_t{1} << 27U;
    for (std::size_t first = 0; first < all.size(); first += most) {
      check(exchange(all.data() + first, static_cast<int>(std::min(most, all.size() - first))));
    }
    bytes_ += static_cast<Index>(all.size_bytes());
  }

  /// MPI returns an error only if the communicator's handler lets it.
  static void check(int code) {
    if (code != MPI_SUCCESS) throw std::runtime_error(concat("MPI failed with error ", code));
  }

  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 1;
  mutable Index bytes_ = 0;
};

/// Rows that the ranks of a communicator hold between them: `MpiRows(local_rows, communicator)`, where `local_rows` is
/// a matrix or a row source. Constructing it, and every call that takes it, is collective.
template <Rows View>
class MpiRows : public SharedRows<View> {
 public:
  template <class Local>
  MpiRows(Local&& local_rows, MPI_Comm communicator)
      : SharedRows<View>(std::forward<Local>(local_rows), std::make_shared<const MpiTeam>(communicator)) {}

  [[nodiscard]] const MpiTeam& team() const { return static_cast<const MpiTeam&>(SharedRows<View>::team()); }
};

template <class Local>
MpiRows(Local&&, MPI_Comm) -> MpiRows<detail::ChunkOf<std::remove_cvref_t<Local>>>;

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
