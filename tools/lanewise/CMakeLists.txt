file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise ${sources})
target_link_libraries(lanewise PRIVATE lanewise-engine LLVM)
add_dependencies(lanewise lanewise-plugin)

# The plugin only loads in the clang of the LLVM that it was built against.
target_compile_definitions(lanewise PRIVATE
  LANEWISE_LLVM_TOOLS="${LANEWISE_LLVM_TOOLS}"
  LANEWISE_PLUGIN_NAME="$<TARGET_FILE_NAME:lanewise-plugin>")
