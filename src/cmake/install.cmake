# The installed library, its CMake package and pkg-config file, and the CPack archive.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/myriad")

install(TARGETS myriad EXPORT myriad ARCHIVE)
install(DIRECTORY include/myriad TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(EXPORT myriad NAMESPACE myriad:: FILE myriad-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(myriad-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/myriad-config-version.cmake" DESTINATION "${package_dir}")

# Its paths are relative to itself, so that an unpacked archive works anywhere.
file(RELATIVE_PATH include_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(src/cmake/myriad.pc.in myriad.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/myriad.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

set(CPACK_GENERATOR TGZ)
include(CPack)
