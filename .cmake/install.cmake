include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/latent")
write_basic_package_version_file(latentConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY include/latent TYPE INCLUDE)
install(TARGETS latent EXPORT latentTargets)
install(EXPORT latentTargets NAMESPACE latent:: DESTINATION "${package_dir}")
install(FILES .cmake/latentConfig.cmake .cmake/latentCompiled.cmake .cmake/latentMpi.cmake
              "${PROJECT_BINARY_DIR}/latentConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE TYPE DOC)

# Paths in it are relative, so that an archive can be unpacked anywhere.
file(RELATIVE_PATH prefix_from_pkgconfig "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
configure_file(.cmake/latent.pc.in latent.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/latent.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "latent-${PROJECT_VERSION}")
  include(CPack)
endif()
