#pragma once

#include <functional>
#include <latent/core/detail/strided.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/team.hpp>
#include <latent/core/types.hpp>
#include <variant>

namespace latent::detail {

/// Any dense matrix or row source, with its type, scalar and order hidden so that an algorithm compiles once. The data
/// must outlive it.
class DenseSource {
 public:
  using Chunk = std::variant<Strided<const float>, Strided<const double>>;
  using Visit = std::function<void(const Chunk&, Index first_row)>;

  template <DenseData Data>
  explicit DenseSource(const Data& x)
      : rows_(x.rows()),
        cols_(x.cols()),
        team_(&team_of(x)),
        for_each_chunk_([source = source_of(x)](const Visit& visit) {
          source->for_each_chunk(
              [&](const ChunkOf<Data>& chunk, Index first) { visit(strided<const ScalarOf<Data>>(chunk), first); });
        }) {}

  /// This process's.
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] const Team& team() const { return *team_; }

  void for_each_chunk(const Visit& visit) const { for_each_chunk_(visit); }

 private:
  Index rows_;
  Index cols_;
  const Team* team_;
  std::function<void(const Visit&)> for_each_chunk_;
};

}  // namespace latent::detail
