# Builds fencepost-suite, and on request fencepost-bench, for one MPI library, whose wrapper is
# CMAKE_C_COMPILER.
cmake_minimum_required(VERSION 3.16)
project(fencepost_suites C)

set(FENCEPOST_EXTRA_SUITES "" CACHE STRING "More folders of tests to build in")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
  add_compile_options(-O2)
endif()

set(folders kit kit/driver kit/rma kit/coll kit/topo rma coll topo fuzz ${FENCEPOST_EXTRA_SUITES})
set(sources "")
foreach(folder IN LISTS folders)
  get_filename_component(folder "${folder}" ABSOLUTE)
  file(GLOB found CONFIGURE_DEPENDS "${folder}/*.c" "${folder}/*.h")
  list(APPEND sources ${found})
endforeach()
set(benchmarks ${sources})
list(FILTER benchmarks INCLUDE REGEX "/bench_[^/]*$")
list(FILTER sources EXCLUDE REGEX "/bench_[^/]*$")

# Expectations hold only for the sources that recorded them.
set(hashes "")
foreach(source IN LISTS sources)
  file(SHA256 "${source}" hash)
  string(APPEND hashes "${hash}")
endforeach()
string(SHA256 stamp "${hashes}")
string(SUBSTRING "${stamp}" 0 16 stamp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set_source_files_properties(kit/driver/expectations.c PROPERTIES
  COMPILE_DEFINITIONS "FP_SOURCE_STAMP=0x${stamp}U")

add_library(tests OBJECT ${sources})
target_include_directories(tests PUBLIC kit)
target_compile_definitions(tests PUBLIC _POSIX_C_SOURCE=200809L)
target_link_libraries(tests PUBLIC m)

add_executable(fencepost-suite)
target_link_libraries(fencepost-suite PRIVATE tests)

# For the reference only.
file(GLOB transcript CONFIGURE_DEPENDS kit/transcript/*.c)
add_executable(fencepost-transcript EXCLUDE_FROM_ALL ${transcript})
target_link_libraries(fencepost-transcript PRIVATE tests)

# Some libraries that declare MPI-3.1 have the persistent collectives of MPI-4.0.
include(CheckSymbolExists)
check_symbol_exists(MPI_Bcast_init mpi.h FP_HAS_PERSISTENT_COLLECTIVES)
if(FP_HAS_PERSISTENT_COLLECTIVES)
  target_compile_definitions(tests PRIVATE FP_HAS_PERSISTENT_COLLECTIVES)
endif()

file(GLOB timing CONFIGURE_DEPENDS kit/timing/*.c)
add_executable(fencepost-bench EXCLUDE_FROM_ALL ${timing} ${benchmarks}
  kit/choices.c kit/comms.c kit/test.c kit/rma/flavours.c
  kit/driver/files.c kit/driver/records.c kit/driver/status.c)
target_include_directories(fencepost-bench PRIVATE kit)
target_compile_definitions(fencepost-bench PRIVATE _POSIX_C_SOURCE=200809L)

add_executable(fencepost-links EXCLUDE_FROM_ALL links/links.c
  kit/test.c kit/driver/files.c kit/driver/records.c kit/driver/status.c)
target_include_directories(fencepost-links PRIVATE kit)
target_compile_definitions(fencepost-links PRIVATE _POSIX_C_SOURCE=200809L)
