cmake_minimum_required(VERSION 3.16)
project(shrink C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(spvlab REQUIRED IMPORTED_TARGET spvlab)

add_executable(shrink shrink.c)
target_link_libraries(shrink PRIVATE PkgConfig::spvlab)
