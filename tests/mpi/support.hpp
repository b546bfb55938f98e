#pragma once

#include <latent/mpi.hpp>

#include "support/testing.hpp"

namespace latent {

/// MPI runs from the first use to the program's end.
inline const MpiTeam& world() {
  static const struct Session {
    Session() {
      int provided = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { MPI_Finalize(); }
  } session;
  static const MpiTeam team(MPI_COMM_WORLD);
  return team;
}

inline bool is_last_rank() { return world().rank() == world().size() - 1; }

/// Uneven parts of n rows. Of three ranks the first gets none, and of four the third.
inline Range my_part(Index n) {
  const std::vector<std::vector<Index>> tenths{{0, 10}, {0, 3, 10}, {0, 0, 8, 10}, {0, 1, 6, 6, 10}};
  const std::vector<Index>& edges = tenths.at(world().size() - 1);
  return {n * edges[world().rank()] / 10, n * edges[world().rank() + 1] / 10};
}

template <class M>
auto shared(const M& x) {
  const Range mine = my_part(x.rows());
  return MpiRows(M(detail::rows_in(x, mine)), MPI_COMM_WORLD);
}

template <class M>
bool is_the_same_on_all_ranks(const M& mine) {
  M first = mine;
  world().follow(first);
  return first == mine;
}

template <class A, class B>
double relative_difference(const A& a, const B& b) {
  return max_difference(a, b) / b.cwiseAbs().maxCoeff();
}

}  // namespace latent
