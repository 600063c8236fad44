add_library(lanewise-c SHARED Compile.cpp Containment.cpp)
target_sources(lanewise-c PUBLIC FILE_SET HEADERS FILES lanewise.h)
set_target_properties(lanewise-c PROPERTIES
  OUTPUT_NAME lanewise
  EXPORT_NAME C
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# LLVM is linked in, and hidden. libLLVM would share its options and its handler
# of fatal errors with the host, and another LLVM's symbols could replace its own.
llvm_map_components_to_libnames(llvm_libraries
  BitWriter IRReader Passes X86AsmParser X86CodeGen AArch64AsmParser AArch64CodeGen)
target_link_libraries(lanewise-c PRIVATE lanewise-driver ${llvm_libraries})
target_link_options(lanewise-c PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  LINKER:--as-needed,--gc-sections
  # Like libLLVM: unloading would leak its tables.
  LINKER:-z,nodelete)
