cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
project(Lanewise VERSION 0.1.0 DESCRIPTION "A vectorizer for LLVM" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(LANEWISE_PLUGIN_ONLY "Build nothing but the plugin" OFF)
option(LANEWISE_TESTS "Build the tests" ON)
option(LANEWISE_SANITIZE "Build under ASan and UBSan: see scripts/test-sanitized" OFF)

set(LANEWISE_LLVM 22 CACHE STRING "The major version of LLVM to build for: 20, 21 or 22")
if(NOT LANEWISE_LLVM MATCHES "^2[012]$")
  message(FATAL_ERROR "LANEWISE_LLVM is '${LANEWISE_LLVM}', but must be 20, 21 or 22")
endif()
# The compiler's own LLVM, if it has that version, and otherwise Debian's.
file(REAL_PATH ${CMAKE_CXX_COMPILER} compiler)
cmake_path(SET compiler_prefix NORMALIZE ${compiler}/../..)
find_package(LLVM ${LANEWISE_LLVM}.1 REQUIRED CONFIG
  HINTS ${compiler_prefix} /usr/lib/llvm-${LANEWISE_LLVM})
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib ${LLVM_LIBRARY_DIR})

# What everything that includes LLVM's headers is compiled with. Without RTTI,
# one plugin binary loads in every host.
add_library(lanewise-settings INTERFACE)
target_include_directories(lanewise-settings INTERFACE src)
target_include_directories(lanewise-settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(lanewise-settings INTERFACE
  -fno-rtti -fno-exceptions -Wall -Wextra -Wno-missing-field-initializers
  # Prices must be the same on a host that has fused multiply-adds.
  -ffp-contract=off
  # libstdc++ 12 warns about its own std::stable_sort.
  -Wno-deprecated-declarations
  # Lets ccache keep precompiled headers.
  $<$<CXX_COMPILER_ID:Clang>:-Xclang=-fno-pch-timestamp>)
target_compile_definitions(lanewise-settings INTERFACE LANEWISE_VERSION="${PROJECT_VERSION}")

set(LANEWISE_LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR})
if(LANEWISE_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()

add_subdirectory(src)
if(LANEWISE_PLUGIN_ONLY)
  install(TARGETS lanewise-plugin DESTINATION lib)
  return()
endif()
add_subdirectory(tools/driver)
add_subdirectory(tools/lanewise)
add_subdirectory(tools/lanewise-cc)
add_subdirectory(bindings/c)
include(cmake/Install.cmake)
if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
