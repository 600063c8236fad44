# Defines lanewise_enable(TARGET... [DISPATCH [LEVEL]]) for the projects that use
# Lanewise, once there is an imported target Lanewise::Plugin.
cmake_policy(VERSION 3.25)

function(lanewise_enable target)
  cmake_parse_arguments(PARSE_ARGV 0 asked "" "DISPATCH" "")
  if("DISPATCH" IN_LIST asked_KEYWORDS_MISSING_VALUES)
    set(asked_DISPATCH x86-64-v4)
  endif()
  if(DEFINED asked_DISPATCH AND NOT asked_DISPATCH MATCHES "^(x86-64-v[34]|dotprod)$")
    message(FATAL_ERROR "lanewise_enable: unknown level '${asked_DISPATCH}' after DISPATCH; "
      "the levels are x86-64-v3, x86-64-v4 and dotprod")
  endif()
  foreach(target IN LISTS asked_UNPARSED_ARGUMENTS)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      message(FATAL_ERROR "lanewise_enable: the target '${target}' compiles nothing")
    endif()
    _lanewise_find_plugin(plugin)
    # The second option rebuilds the objects when the plugin changes.
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-fpass-plugin=${plugin}>"
      "$<$<COMPILE_LANGUAGE:C,CXX>:-Xclang=-fdepfile-entry=${plugin}>")
    if(DEFINED asked_DISPATCH)
      _lanewise_dispatch(${target} ${asked_DISPATCH})
    endif()
    add_dependencies(${target} Lanewise::Plugin)
    # The rest waits until the project has given all its sources and flags.
    cmake_language(EVAL CODE "
      cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
        CALL _lanewise_finish [==[${target}]==] [==[${plugin}]==])")
  endforeach()
endfunction()

# Plugins for other versions of LLVM sit beside the package's own.
function(_lanewise_find_plugin result)
  get_target_property(plugin Lanewise::Plugin LOCATION)
  string(REGEX MATCH "[0-9]+" major
    "${CMAKE_C_COMPILER_VERSION}.${CMAKE_CXX_COMPILER_VERSION}.${CMAKE_Fortran_COMPILER_VERSION}")
  cmake_path(REPLACE_FILENAME plugin lanewise-${major}.so OUTPUT_VARIABLE matching)
  if(EXISTS "${matching}")
    set(plugin "${matching}")
  endif()
  set(${result} "${plugin}" PARENT_SCOPE)
endfunction()

# On the command line, a compiler cache sees the request. flang has no such flag.
function(_lanewise_dispatch target level)
  set(flags "SHELL:-Xclang -default-function-attr -Xclang lanewise-dispatch=${level}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>")
  get_property(launcher TARGET ${target} PROPERTY Fortran_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY Fortran_COMPILER_LAUNCHER
    "${CMAKE_COMMAND}" -E env --modify "LANEWISE_OPTIONS=string_append:,dispatch=${level}" --
    ${launcher})
endfunction()

function(_lanewise_finish target plugin)
  get_target_property(directory ${target} SOURCE_DIR)
  get_target_property(binary_directory ${target} BINARY_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  string(GENEX_STRIP "${sources}" sources)
  set(languages "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}" OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}") # It is generated.
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${binary_directory}" OUTPUT_VARIABLE path)
    endif()
    get_property(language SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE)
    list(APPEND languages ${language})
    if(language STREQUAL "Fortran") # flang has no -fdepfile-entry.
      set_property(SOURCE "${path}" TARGET_DIRECTORY ${target}
        APPEND PROPERTY OBJECT_DEPENDS "${plugin}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES languages)
  list(FILTER languages INCLUDE REGEX "^(C|CXX|Fortran)$")

  string(REGEX REPLACE ".*-([0-9]+)\\.so$" "\\1" major "${plugin}")
  foreach(language IN LISTS languages)
    _lanewise_check_compiler(${target} "${directory}" ${language} ${major})
  endforeach()
  _lanewise_load_in_linker(${target} "${directory}" "${languages}" "${plugin}")
endfunction()

# Another LLVM would crash on the plugin.
function(_lanewise_check_compiler target directory language major)
  get_directory_property(id DIRECTORY "${directory}" DEFINITION CMAKE_${language}_COMPILER_ID)
  get_directory_property(version DIRECTORY "${directory}"
    DEFINITION CMAKE_${language}_COMPILER_VERSION)
  if(id MATCHES "^(Clang|LLVMFlang)$" AND version MATCHES "^${major}\\.")
    return()
  endif()
  set(wanted_C clang)
  set(wanted_CXX clang++)
  set(wanted_Fortran flang)
  message(FATAL_ERROR
    "Lanewise needs ${wanted_${language}} ${major}, but '${target}' is compiled by ${id} "
    "${version}. Configure a new build folder with "
    "-DCMAKE_${language}_COMPILER=${wanted_${language}}-${major}")
endfunction()

# With LTO the vectorizers run in the linker, and only lld loads pass plugins.
function(_lanewise_load_in_linker target directory languages plugin)
  set(property "$<TARGET_PROPERTY:${target},INTERPROCEDURAL_OPTIMIZATION")
  set(signs
    "$<BOOL:${property}>>"
    "$<BOOL:${property}_$<UPPER_CASE:$<CONFIG>>>>"
    "$<BOOL:$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,^-flto>>")
  foreach(language IN LISTS languages)
    foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
      string(TOUPPER "_${configuration}" suffix)
      string(REGEX REPLACE "^_$" "" suffix "${suffix}")
      get_directory_property(flags DIRECTORY "${directory}"
        DEFINITION CMAKE_${language}_FLAGS${suffix})
      if(flags MATCHES "(^| )-flto")
        list(APPEND signs "$<IF:$<BOOL:${configuration}>,$<CONFIG:${configuration}>,1>")
      endif()
    endforeach()
  endforeach()
  list(JOIN signs "," signs)

  # A library that is not linked leaves this to the targets that use it.
  get_target_property(type ${target} TYPE)
  set(scope PRIVATE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set(scope INTERFACE)
  endif()
  # The keys of ThinLTO's cache leave out the plugin and its options, which may differ in each
  # build, so the cache is turned off. The "$" puts that flag after all of the project's.
  set(no_cache "${CMAKE_BINARY_DIR}/CMakeFiles/lanewise-no-lto-cache.cfg")
  file(CONFIGURE OUTPUT "${no_cache}" CONTENT "$-Wl,--thinlto-cache-dir=\n")
  set(options
    "SHELL:-fuse-ld=lld -Xlinker \"--load-pass-plugin=${plugin}\" \"--config=${no_cache}\"")
  target_link_options(${target} ${scope} "$<BUILD_INTERFACE:$<$<OR:${signs}>:${options}>>")
endfunction()
