add_executable(lanewise-cc Main.cpp ../lanewise/Clang.cpp ../lanewise/ClangLine.cpp
  ../lanewise/Launch.cpp ../lanewise/ScratchRoot.cpp ../lanewise/Toolchain.cpp)
target_include_directories(lanewise-cc PRIVATE ../lanewise)
target_compile_definitions(lanewise-cc PRIVATE $<TARGET_PROPERTY:lanewise,COMPILE_DEFINITIONS>)
target_link_libraries(lanewise-cc PRIVATE lanewise-settings LLVMSupport)
target_link_options(lanewise-cc PRIVATE LINKER:--as-needed)
add_dependencies(lanewise-cc lanewise)

foreach(name lanewise-c++ lanewise-flang)
  add_custom_command(TARGET lanewise-cc POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E create_symlink
      $<TARGET_FILE_NAME:lanewise-cc> $<TARGET_FILE_DIR:lanewise-cc>/${name})
  install(FILES $<TARGET_FILE_DIR:lanewise-cc>/${name} DESTINATION bin)
endforeach()
