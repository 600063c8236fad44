file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise ${sources})
target_link_libraries(lanewise PRIVATE lanewise-engine LLVM)
add_dependencies(lanewise lanewise-plugin)

# The plugin only loads in the clang of the LLVM that it was built against.
target_compile_definitions(lanewise PRIVATE
  LANEWISE_LLVM_TOOLS="${LANEWISE_LLVM_TOOLS}"
  LANEWISE_PLUGIN_NAME="$<TARGET_FILE_NAME:lanewise-plugin>")

# One-word names, for CC= and CMake.
foreach(alias lanewise-cc lanewise-c++)
  add_custom_command(TARGET lanewise POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E create_symlink
      $<TARGET_FILE_NAME:lanewise> $<TARGET_FILE_DIR:lanewise>/${alias})
endforeach()
