# pip runs this, through scikit-build-core. The library is the checkout around this folder.
cmake_minimum_required(VERSION 3.21)
project(latent_python LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

set(LATENT_USE_MPI OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_subdirectory(../.. latent EXCLUDE_FROM_ALL)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NOMINSIZE ${sources})
target_link_libraries(_core PRIVATE latent::compiled)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  # The time goes to the library. Little runs here, but there is much to compile.
  target_compile_options(_core PRIVATE -O1)
endif()

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
add_custom_target(api ALL
  COMMAND Python::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/write_api.py" $<TARGET_FILE:_core> "${latent_SOURCE_DIR}/include" "${generated}"
  DEPENDS _core VERBATIM)
install(TARGETS _core LIBRARY DESTINATION latent COMPONENT python)
install(DIRECTORY "${generated}/" DESTINATION latent COMPONENT python)
