include(CMakeFindDependencyMacro)

if(NOT TARGET Eigen3::Eigen)
  # Asking for version 3.4 would reject 5; the headers check it.
  find_dependency(Eigen3 NO_MODULE)
endif()

if(NOT TARGET latent::latent)
  include("${CMAKE_CURRENT_LIST_DIR}/latentTargets.cmake")
  if(NOT DEFINED LATENT_USE_OPENMP OR LATENT_USE_OPENMP)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      target_link_libraries(latent::latent INTERFACE OpenMP::OpenMP_CXX)
    endif()
  endif()
endif()
get_target_property(latent_include_dir latent::latent INTERFACE_INCLUDE_DIRECTORIES)
include("${CMAKE_CURRENT_LIST_DIR}/latentCompiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/latentMpi.cmake")
