enable_testing()

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(LANEWISE_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *Test.cpp)
if(unit_tests)
  find_package(GTest REQUIRED)
  add_executable(lanewise-unit-tests ${unit_tests})
  target_include_directories(lanewise-unit-tests PRIVATE .)
  target_compile_definitions(lanewise-unit-tests PRIVATE
    LANEWISE_PROFILES="${PROJECT_SOURCE_DIR}/profiles")
  target_link_libraries(lanewise-unit-tests PRIVATE lanewise-engine LLVM GTest::gtest_main)
  add_test(NAME unit COMMAND lanewise-unit-tests)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py.configured @ONLY)
file(GENERATE OUTPUT lit.site.cfg.py INPUT ${CMAKE_CURRENT_BINARY_DIR}/lit.site.cfg.py.configured)
add_test(NAME lit COMMAND ${LANEWISE_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR})

set(fuzz Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzz.py
  --plugin $<TARGET_FILE:lanewise-plugin>)
add_test(NAME fuzz COMMAND ${fuzz} --seed 1 --seconds 60)
add_test(NAME fuzz-self-test COMMAND ${fuzz} --self-test)
add_test(NAME fuzz-sanitized COMMAND ${fuzz} --sanitize --loops 96)
add_test(NAME csmith COMMAND ${fuzz} --csmith 5)
add_test(NAME csmith-self-test COMMAND ${fuzz} --csmith 16 --self-test)
