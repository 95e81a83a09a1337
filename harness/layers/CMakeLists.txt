# Libraries to preload into the ranks of one MPI library, whose wrapper is CMAKE_C_COMPILER.
# Each folder NAME here becomes the target fencepost-NAME, and so libfencepost-NAME.so.
cmake_minimum_required(VERSION 3.16)
project(fencepost_layers C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
  add_compile_options(-O2)
endif()
add_compile_definitions(_GNU_SOURCE)

# What the PMPI layers share. They export the MPI functions alone.
add_library(common STATIC common/launch.c)
set_target_properties(common PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_options(common INTERFACE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/common/exports.map")

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${PROJECT_SOURCE_DIR}" "*")
list(REMOVE_ITEM folders common)
foreach(name IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.c")
  if(sources)
    add_library(fencepost-${name} SHARED ${sources})
    target_link_libraries(fencepost-${name} PRIVATE ${CMAKE_DL_LIBS} m rt)
  endif()
endforeach()
target_link_libraries(fencepost-faults PRIVATE common)
target_link_libraries(fencepost-trace PRIVATE common)
