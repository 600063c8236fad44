# The installed tree, and the .deb of it. The tool looks for the plugin in
# ../lib, so the folders' names are fixed.
install(TARGETS lanewise lanewise-cc DESTINATION bin)
install(TARGETS lanewise-plugin lanewise-c EXPORT LanewiseTargets
  LIBRARY DESTINATION lib
  FILE_SET HEADERS DESTINATION include
  INCLUDES DESTINATION include)
install(FILES README.md DESTINATION share/doc/lanewise)
install(DIRECTORY docs DESTINATION share/doc/lanewise)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT LanewiseTargets NAMESPACE Lanewise:: DESTINATION lib/cmake/Lanewise)
install(FILES
  cmake/Enable.cmake cmake/LanewiseConfig.cmake ${PROJECT_BINARY_DIR}/LanewiseConfigVersion.cmake
  DESTINATION lib/cmake/Lanewise)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lanewise)
set(CPACK_PACKAGE_CONTACT "The Lanewise developers")
set(CPACK_PACKAGE_DESCRIPTION "A pass plugin for clang, flang, lld and opt, its tool, and its C API.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
# The programs that the tool runs. dpkg-shlibdeps adds the libraries, but misses libLLVM in about
# half of its runs, when it takes the link in the -dev package for the library.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${LLVM_VERSION_MAJOR}, lld-${LLVM_VERSION_MAJOR}, libllvm${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
