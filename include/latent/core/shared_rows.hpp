#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <functional>
#include <latent/core/instruction_set.hpp>
#include <latent/core/row_source.hpp>
#include <memory>
#include <type_traits>
#include <utility>

namespace latent {

/// This process's part of rows that a team holds, in the order of the members' ranks. `MpiRows` is the usual one.
template <Rows View>
class SharedRows {
 public:
  using Scalar = typename View::Scalar;
  using Chunk = View;

  /// All members construct theirs together, each from a matrix or a source. A temporary is kept, and anything else must
  /// outlive this. A member without rows may have no columns either.
  template <class Local>
  SharedRows(Local&& local, std::shared_ptr<const Team> team) : team_(std::move(team)) {
    team_->together([&] {
      if constexpr (std::is_reference_v<Local>) {
        attach(detail::source_of(local));
      } else {
        const auto kept = std::make_shared<const Local>(std::forward<Local>(local));
        attach(detail::source_of(*kept), kept);
      }
    });
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] const Team& team() const { return *team_; }

  void for_each_chunk(const std::function<void(const Chunk&, Index)>& visit) const { for_each_chunk_(visit); }

 private:
  template <RowSource Source>
  void attach(const std::shared_ptr<const Source>& source, const std::shared_ptr<const void>& owner = {}) {
    // Members repeat the same small computations, and must get the same bits.
    const Index narrowest = std::ranges::min(team_->each(static_cast<Index>(instruction_set())));
    limit_instruction_set(static_cast<InstructionSet>(narrowest));
    rows_ = source->rows();
    const Index mine = source->cols();
    cols_ = std::ranges::max(team_->each(mine));
    require(mine == cols_ || (mine == 0 && rows_ == 0), "the rows have ", mine, " columns, but must have ", cols_,
            ", like another rank's");
    for_each_chunk_ = [source, owner](const auto& visit) { source->for_each_chunk(visit); };
  }

  std::shared_ptr<const Team> team_;
  Index rows_ = 0;
  Index cols_ = 0;
  std::function<void(const std::function<void(const Chunk&, Index)>&)> for_each_chunk_;
};

template <class Local>
SharedRows(Local&&, std::shared_ptr<const Team>) -> SharedRows<detail::ChunkOf<std::remove_cvref_t<Local>>>;

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
