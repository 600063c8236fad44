# What find_package(Lanewise) reads: Lanewise::C, Lanewise::Plugin and lanewise_enable().
include("${CMAKE_CURRENT_LIST_DIR}/LanewiseTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Enable.cmake")
