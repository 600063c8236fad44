cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(LANEWISE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_SANITIZE "Build under ASan and UBSan: see scripts/test-sanitized" OFF)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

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
  -Wno-deprecated-declarations)
target_compile_definitions(lanewise-settings INTERFACE LANEWISE_VERSION="${PROJECT_VERSION}")

set(LANEWISE_LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR})
if(LANEWISE_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()

add_subdirectory(src)
add_subdirectory(tools/lanewise)
add_subdirectory(tools/lanewise-cc)
if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
