# The C files that bench and calibrate hand to clang are compiled in, so that
# the tool needs no source tree.
function(embed name path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endfunction()
embed(CaseHeader ${PROJECT_SOURCE_DIR}/bench/case.h)
embed(DriverHeader ${CMAKE_CURRENT_SOURCE_DIR}/bench/lanewise_bench.h)
embed(ContainerHeader ${CMAKE_CURRENT_SOURCE_DIR}/bench/lanewise_containers.h)
embed(Figures ${CMAKE_CURRENT_SOURCE_DIR}/calibrate/figures.c)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise ${sources})
target_include_directories(lanewise PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_precompile_headers(lanewise PRIVATE
  <llvm/ADT/StringExtras.h>
  <llvm/IR/Module.h>
  <llvm/Support/CommandLine.h>
  <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h>
  <llvm/Target/TargetMachine.h>)
# For the drivers that bench loads.
target_link_options(lanewise PRIVATE "LINKER:--export-dynamic-symbol=lanewise_bench_*")
target_link_libraries(lanewise PRIVATE lanewise-driver LLVM)
add_dependencies(lanewise lanewise-plugin)

# Where it looks for clang, unless told otherwise.
target_compile_definitions(lanewise PRIVATE LANEWISE_LLVM_TOOLS="${LANEWISE_LLVM_TOOLS}")
