include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/latent")
write_basic_package_version_file(latentConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY include/latent TYPE INCLUDE)
install(TARGETS latent EXPORT latentTargets)
install(EXPORT latentTargets NAMESPACE latent:: DESTINATION "${package_dir}")
install(FILES .cmake/latentConfig.cmake .cmake/latentMpi.cmake "${PROJECT_BINARY_DIR}/latentConfigVersion.cmake"
        DESTINATION "${package_dir}")
install(FILES LICENSE TYPE DOC)
