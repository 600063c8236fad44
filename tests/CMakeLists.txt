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

add_subdirectory(capi)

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

# The tests that compare results, under qemu: all of them in check-aarch64, and
# in ctest a different part for each CPU.
set(cpus neon sve sve256 sve512)
set(lit ${LANEWISE_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR})
find_program(LANEWISE_QEMU qemu-aarch64)
find_program(LANEWISE_CROSS_GCC aarch64-linux-gnu-gcc)
if(LANEWISE_QEMU AND LANEWISE_CROSS_GCC)
  set(part 0)
  foreach(cpu IN LISTS cpus)
    math(EXPR part "${part} + 1")
    add_test(NAME lit-${cpu} COMMAND ${lit} -Daarch64=${cpu} --num-shards=20 --run-shard=${part})
    list(APPEND whole_runs COMMAND ${lit} -Daarch64=${cpu})
  endforeach()
  add_custom_target(check-aarch64 ${whole_runs} DEPENDS lanewise-plugin lanewise USES_TERMINAL)
  add_test(NAME fuzz-aarch64 COMMAND ${fuzz} --seed 2 --loops 96
    --target sve256 --target neoverse-v2 --target sve512 --target aarch64)
endif()
