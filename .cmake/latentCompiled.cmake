# Defines latent::compiled, and latent::compiled_MODULE for each module, from the headers in `latent_include_dir`.
# They are built when something links them, and with that project's compiler and flags, even if latent was installed.

# Sets `result` to the modules whose headers these files include.
function(latent_modules_used_by result)
  set(modules)
  foreach(path IN LISTS ARGN)
    file(STRINGS "${path}" lines REGEX "^#include <latent/")
    list(TRANSFORM lines REPLACE "^#include <latent/([a-z_]+).*" "\\1")
    list(APPEND modules ${lines})
  endforeach()
  list(REMOVE_DUPLICATES modules)
  list(REMOVE_ITEM modules core mpi)
  set(${result} ${modules} PARENT_SCOPE)
endfunction()

function(latent_compile_module module)
  set(folder "${latent_include_dir}/latent/${module}")
  file(GLOB definitions CONFIGURE_DEPENDS RELATIVE "${latent_include_dir}" "${folder}/detail/*-inl.hpp")
  # One unit, since most of a short one's time would go to Eigen.
  list(TRANSFORM definitions REPLACE ".+" "#include <\\0>\n")
  string(JOIN "" text ${definitions})
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/latent_units/${module}.cpp")
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${text}" @ONLY)

  add_library(latent_${module} STATIC EXCLUDE_FROM_ALL "${unit}")
  set_target_properties(latent_${module} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
  target_compile_definitions(latent_${module} PUBLIC LATENT_COMPILED)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    # A project that names no type of build still gets fast fits. -O3 would only compile more slowly.
    target_compile_options(latent_${module} PRIVATE $<$<OR:$<CONFIG:>,$<CONFIG:Release>>:-O2> $<$<CONFIG:>:-DNDEBUG>)
  endif()
  file(GLOB_RECURSE headers "${folder}/*.hpp")
  latent_modules_used_by(others ${headers})
  list(REMOVE_ITEM others ${module})
  list(TRANSFORM others PREPEND latent::compiled_)
  target_link_libraries(latent_${module} PUBLIC latent::latent ${others})

  # Imported, so that a project which exports its own targets need not export these.
  add_library(latent::compiled_${module} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(latent::compiled_${module} INTERFACE latent_${module})
  target_link_libraries(latent::compiled INTERFACE latent::compiled_${module})
endfunction()

if(NOT TARGET latent::compiled)
  add_library(latent::compiled INTERFACE IMPORTED GLOBAL)
  file(GLOB latent_umbrellas "${latent_include_dir}/latent/*.hpp")
  latent_modules_used_by(latent_modules ${latent_umbrellas})
  foreach(latent_module IN LISTS latent_modules)
    latent_compile_module(${latent_module})
  endforeach()
endif()
