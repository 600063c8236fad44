# Lanewise inside another project, as under FetchContent. The plugin runs in the
# compiler, so none of that project's flags suit it. It gets a build of its own,
# which also keeps our settings and LLVM's out of the project.
include(ExternalProject)

# The version of the project's compiler, if there is a plugin for it.
string(REGEX MATCH "[0-9]+" major
  "${CMAKE_C_COMPILER_VERSION}.${CMAKE_CXX_COMPILER_VERSION}.${CMAKE_Fortran_COMPILER_VERSION}")
if(NOT major MATCHES "^2[012]$")
  set(major 22)
endif()

set(beside_compilers "")
foreach(compiler IN LISTS CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_Fortran_COMPILER)
  cmake_path(GET compiler PARENT_PATH directory)
  list(APPEND beside_compilers "${directory}")
endforeach()
find_program(LANEWISE_CLANG clang-${major} HINTS ${beside_compilers} NO_CMAKE_FIND_ROOT_PATH
  DOC "The clang that builds Lanewise's plugin, against its own LLVM")
if(NOT LANEWISE_CLANG)
  message(FATAL_ERROR
    "Lanewise needs clang-${major}: install it, or set LANEWISE_CLANG to its path")
endif()
# It may be a wrapper, such as ccache's, so its own path says nothing.
execute_process(COMMAND "${LANEWISE_CLANG}" -print-resource-dir
  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(SET llvm_tools NORMALIZE "${resources}/../../../bin")

set(build "${CMAKE_CURRENT_BINARY_DIR}/plugin")
set(plugin "${build}/lib/lanewise-${major}.so")
string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
ExternalProject_Add(lanewise-plugin
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}"
  BINARY_DIR "${build}"
  CMAKE_GENERATOR "${generator}"
  CMAKE_ARGS
    -DLANEWISE_PLUGIN_ONLY=ON
    -DLANEWISE_LLVM=${major}
    -DCMAKE_BUILD_TYPE=Release
    "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
    "-DCMAKE_C_COMPILER=${llvm_tools}/clang"
    "-DCMAKE_CXX_COMPILER=${llvm_tools}/clang++"
    # These would come from the environment, which is meant for the project.
    -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= -DCMAKE_EXE_LINKER_FLAGS= -DCMAKE_MODULE_LINKER_FLAGS=
    -DCMAKE_TOOLCHAIN_FILE=
  INSTALL_COMMAND ""
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS "${plugin}"
  USES_TERMINAL_BUILD ON
  EXCLUDE_FROM_ALL ON)

add_library(Lanewise::Plugin MODULE IMPORTED GLOBAL)
set_target_properties(Lanewise::Plugin PROPERTIES IMPORTED_LOCATION "${plugin}")
add_dependencies(Lanewise::Plugin lanewise-plugin)
include("${CMAKE_CURRENT_LIST_DIR}/Enable.cmake")
