latent_need_benchmark()

# OpenBLAS is only the peer here: the library's own kernels do not use it.
find_library(OPENBLAS_LIBRARY openblas)
find_path(OPENBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas)

foreach(module dictionary fits linalg local_lemma noisy_or tensor topics)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  latent_add_program(bench_${module} ${sources})
  target_include_directories(bench_${module} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(bench_${module} PRIVATE benchmark::benchmark_main)
  if(OPENBLAS_LIBRARY AND OPENBLAS_INCLUDE_DIR)
    target_include_directories(bench_${module} SYSTEM PRIVATE "${OPENBLAS_INCLUDE_DIR}")
    target_link_libraries(bench_${module} PRIVATE "${OPENBLAS_LIBRARY}")
    target_compile_definitions(bench_${module} PRIVATE LATENT_BENCH_OPENBLAS)
  endif()
endforeach()

# Armadillo's Gaussian mixtures, as a peer.
find_package(Armadillo QUIET)
if(ARMADILLO_FOUND)
  add_executable(armadillo_mixture EXCLUDE_FROM_ALL peers/armadillo_mixture.cpp)
  target_link_libraries(armadillo_mixture PRIVATE latent_program latent::compiled_io ${ARMADILLO_LIBRARIES})
  target_include_directories(armadillo_mixture SYSTEM PRIVATE ${ARMADILLO_INCLUDE_DIRS})
endif()

add_library(direct_calls MODULE EXCLUDE_FROM_ALL peers/direct_calls.cpp)
latent_set_up_program(direct_calls PRIVATE peers/direct_calls.cpp)

# For the versions under the tables of peers/report.py.
file(CONFIGURE OUTPUT build.json CONTENT [[{
  "latent": "@PROJECT_VERSION@", "Eigen": "@Eigen3_VERSION@", "Armadillo": "@ARMADILLO_VERSION_STRING@",
  "compiler": "@CMAKE_CXX_COMPILER@", "type": "@CMAKE_BUILD_TYPE@"
}]] @ONLY)

# Built on demand. CI compiles it with the linter.
if(LATENT_BUILD_EXAMPLES AND TARGET latent::mpi)
  latent_add_program(scaling_driver peers/scaling_driver.cpp)
  target_link_libraries(scaling_driver PRIVATE support_text latent::mpi)
  set_target_properties(scaling_driver PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
