# The profiles are compiled in, so that the plugin is a single file.
file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
set(literals "")
foreach(profile IN LISTS profiles)
  file(READ ${profile} text)
  string(APPEND literals "R\"json(${text})json\",\n")
endforeach()
file(CONFIGURE OUTPUT Profiles.inc CONTENT "@literals@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "plugin/Plugin\\.cpp$")
add_library(lanewise-engine STATIC ${sources})
target_link_libraries(lanewise-engine PUBLIC lanewise-settings)
target_include_directories(lanewise-engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_precompile_headers(lanewise-engine PRIVATE
  <llvm/Analysis/AliasAnalysis.h>
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/ScalarEvolutionExpressions.h>
  <llvm/Analysis/TargetTransformInfo.h>
  <llvm/Analysis/ValueTracking.h>
  <llvm/Analysis/VectorUtils.h>
  <llvm/IR/Dominators.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PatternMatch.h>
  <llvm/Support/FormatVariadic.h>)

# Not linked against libLLVM: the host supplies it.
add_library(lanewise-plugin MODULE plugin/Plugin.cpp)
target_link_libraries(lanewise-plugin PRIVATE lanewise-engine)
set_target_properties(lanewise-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME lanewise-${LLVM_VERSION_MAJOR} EXPORT_NAME Plugin)
