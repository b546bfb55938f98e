# The settings of the project's own tests, examples and benchmarks. None of them reaches a user of latent::latent.
option(LATENT_WERROR "Treat warnings in the project's programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_library(latent_program INTERFACE)
target_link_libraries(latent_program INTERFACE latent::latent)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # The kernels are vectorised by hand, so -O3 would only compile more slowly.
  target_compile_options(latent_program INTERFACE -Wall -Wextra -Wpedantic -Wshadow $<$<CONFIG:Release>:-O2>
                                                  $<$<BOOL:${LATENT_WERROR}>:-Werror>)
endif()

# A target whose precompiled header others reuse. It has none of ours, so that an edit does not rebuild it.
function(latent_precompile target)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp")
  target_link_libraries(${target} PRIVATE latent_program)
  target_precompile_headers(${target} PRIVATE <Eigen/Core> <Eigen/SparseCore> <chrono> <filesystem> <fstream> <functional>
                                              <iostream> <map> <memory> <mutex> <ranges> <thread> <variant> ${ARGN})
endfunction()

latent_precompile(library_headers)
set_target_properties(library_headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
foreach(module IN LISTS latent_modules)
  target_link_libraries(latent_${module} PRIVATE latent_program)
  set_target_properties(latent_${module} PROPERTIES CXX_EXTENSIONS OFF)
  target_precompile_headers(latent_${module} REUSE_FROM library_headers)
endforeach()

# Makes a target one unity unit, so that Eigen is compiled and linted once, and links the compiled modules that its
# sources include, themselves or through a header beside them.
function(latent_set_up_program target scope)
  set(files)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    file(STRINGS "${source}" headers REGEX "^#include \"")
    list(TRANSFORM headers REPLACE "^#include \"(.*/)?(.*)\".*" "${folder}/\\2")
    file(GLOB headers ${headers} "${source}")
    list(APPEND files ${headers})
  endforeach()
  latent_modules_used_by(modules ${files})
  list(TRANSFORM modules PREPEND latent::compiled_)
  target_link_libraries(${target} ${scope} latent_program ${modules})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

function(latent_add_program target)
  add_executable(${target} ${ARGN})
  latent_set_up_program(${target} PRIVATE ${ARGN})
endfunction()
