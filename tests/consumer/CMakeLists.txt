# A stranger's project. With LATENT_URL it takes latent by FetchContent, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(LATENT_URL)
  include(FetchContent)
  FetchContent_Declare(latent GIT_REPOSITORY "${LATENT_URL}" GIT_TAG "${LATENT_TAG}")
  FetchContent_MakeAvailable(latent)
else()
  find_package(latent 0.1 REQUIRED)
endif()

get_target_property(flags latent::latent INTERFACE_COMPILE_OPTIONS)
if(flags OR CMAKE_BUILD_TYPE OR TARGET latent_program)
  message(FATAL_ERROR "latent brought flags or programs of its own into this project")
endif()

# Two units, so that a definition that should be inline fails to link.
add_executable(consumer main.cpp second_unit.cpp)
target_link_libraries(consumer PRIVATE latent::latent)

# One module shows that the library builds here. The program for all of them need only be one that CMake can plan.
add_executable(compiled_consumer compiled.cpp)
target_link_libraries(compiled_consumer PRIVATE latent::compiled_nmf)
add_executable(whole_consumer EXCLUDE_FROM_ALL main.cpp second_unit.cpp)
target_link_libraries(whole_consumer PRIVATE latent::compiled)
