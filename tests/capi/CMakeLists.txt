# The programs that this folder's tests run, the documented examples among them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/capi)
set(examples ${PROJECT_SOURCE_DIR}/bindings/c/examples)
add_compile_options(-Wall -Wextra)

foreach(source ${examples}/compile.c Inputs/call.c Inputs/threads.c)
  cmake_path(GET source STEM name)
  add_executable(capi-${name} ${source})
  target_link_libraries(capi-${name} PRIVATE lanewise-c)
endforeach()
target_link_libraries(capi-threads PRIVATE m)

# It loads the library itself.
add_executable(capi-beside Inputs/beside.c)
target_include_directories(capi-beside PRIVATE ${PROJECT_SOURCE_DIR}/bindings/c)
target_include_directories(capi-beside SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

add_executable(capi-jit ${examples}/Jit.cpp)
target_link_libraries(capi-jit PRIVATE lanewise-settings LLVM)
