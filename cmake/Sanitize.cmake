# Builds Lanewise under ASan and UBSan. LLVM's own programs have no sanitizer
# runtime, so the tests and the tool get wrappers that preload it.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${runtime})
  message(FATAL_ERROR "LANEWISE_SANITIZE needs clang and its shared ASan runtime")
endif()

set(LANEWISE_LLVM_TOOLS ${PROJECT_BINARY_DIR}/hosts)
file(MAKE_DIRECTORY ${LANEWISE_LLVM_TOOLS})
file(GLOB tools RELATIVE ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/*)
foreach(tool IN LISTS tools)
  if(tool MATCHES "^(clang|clang\\+\\+|flang|ld\\.lld|opt)(-${LLVM_VERSION_MAJOR})?$")
    configure_file(${CMAKE_CURRENT_LIST_DIR}/host.sh.in ${LANEWISE_LLVM_TOOLS}/${tool} @ONLY)
  else()
    file(CREATE_LINK ${LLVM_TOOLS_BINARY_DIR}/${tool} ${LANEWISE_LLVM_TOOLS}/${tool} SYMBOLIC)
  endif()
endforeach()
