#pragma once

#include <cstdlib>
#include <iostream>
#include <latent/core/errors.hpp>
#include <latent/core/team.hpp>
#include <memory>

#ifdef LATENT_EXAMPLE_MPI
#include <latent/mpi.hpp>
#endif

namespace examples {

/// The processes that mpirun started, or this one alone. Only the first of them prints.
class Ranks {
 public:
  Ranks() {
#ifdef LATENT_EXAMPLE_MPI
    if (!was_launched()) return;  // starting MPI takes longer than many a fit
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    team_ = std::make_shared<const latent::MpiTeam>(MPI_COMM_WORLD);
#else
    latent::require(!was_launched(), "was built without MPI, so it cannot run under mpirun");
#endif
    if (team_->rank() == 0) return;
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
  }

  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  ~Ranks() {
    std::cout.flush();
#ifdef LATENT_EXAMPLE_MPI
    if (was_launched()) MPI_Finalize();
#endif
  }

  [[nodiscard]] const std::shared_ptr<const latent::Team>& team() const { return team_; }

 private:
  /// Open MPI's launcher sets the first, and MPICH's the second.
  static bool was_launched() {
    return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;  // NOLINT(concurrency-mt-unsafe)
  }

  std::shared_ptr<const latent::Team> team_ = std::make_shared<const latent::Team>();
};

}  // namespace examples
