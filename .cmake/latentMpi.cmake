# Defines latent::mpi where there is an MPI. An installed package looks again, with its user's compiler.
if(NOT TARGET latent::mpi AND (NOT DEFINED LATENT_USE_MPI OR LATENT_USE_MPI))
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    add_library(latent::mpi INTERFACE IMPORTED GLOBAL)
    target_link_libraries(latent::mpi INTERFACE latent::latent MPI::MPI_CXX)
  endif()
endif()
