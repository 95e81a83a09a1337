# Checks one MPI library with CMake and CTest alone:
#
#   cmake -B build -DMPI_C_COMPILER=mpicc -DMPIEXEC_EXECUTABLE=mpiexec
#   cmake --build build && ctest --test-dir build --output-on-failure
#
# With no MPI_C_COMPILER, the library is the reference.
cmake_minimum_required(VERSION 3.19)
project(fencepost NONE)
include(ExternalProject)
enable_testing()

set(reference "${PROJECT_BINARY_DIR}/reference")
set(MPI_C_COMPILER "" CACHE STRING "The wrapper of the library to check")
set(MPIEXEC_EXECUTABLE "" CACHE STRING "Its launcher")
set(MPIEXEC_PREFLAGS "" CACHE STRING "The launcher's options, as a list")
set(FENCEPOST_RANKS "1;2" CACHE STRING "Numbers of ranks, as a list")
set(FENCEPOST_PROFILE smoke CACHE STRING "smoke, standard or nightly")
set(FENCEPOST_SEED 1 CACHE STRING "Fixes the cases")
set(FENCEPOST_TIMEOUT 120 CACHE STRING "Seconds after which one subject counts as hanging")

function(add_suites name compiler)
  ExternalProject_Add(${name}
    SOURCE_DIR "${PROJECT_SOURCE_DIR}/suites" BINARY_DIR "${PROJECT_BINARY_DIR}/${name}"
    CMAKE_ARGS "-DCMAKE_C_COMPILER=${compiler}" BUILD_ALWAYS ON INSTALL_COMMAND "" ${ARGN})
endfunction()

ExternalProject_Add(reference
  SOURCE_DIR "${PROJECT_SOURCE_DIR}/reference" BUILD_ALWAYS ON
  CMAKE_ARGS "-DCMAKE_INSTALL_PREFIX=${reference}")
add_suites(on-reference "${reference}/bin/mpicc" DEPENDS reference)

if(NOT MPI_C_COMPILER)
  set(launcher "${reference}/bin/mpiexec")
  set(build on-reference)
elseif(MPIEXEC_EXECUTABLE)
  add_suites(on-library "${MPI_C_COMPILER}")
  set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_PREFLAGS})
  set(build on-library)
else()
  message(FATAL_ERROR "Give -DMPIEXEC_EXECUTABLE, the launcher that goes with ${MPI_C_COMPILER}.")
endif()

# A subject is a CTest test, so a crash costs that subject alone.
file(GLOB sources CONFIGURE_DEPENDS suites/rma/*.c suites/coll/*.c suites/topo/*.c)
set(subjects "")
foreach(source IN LISTS sources)
  file(READ "${source}" text)
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder "${source}")
  string(REGEX MATCHALL "FP_TEST\\([a-z_0-9]+,[^)]*" tests "${text}")
  list(FILTER tests EXCLUDE REGEX "advisory")
  if(NOT FENCEPOST_PROFILE STREQUAL "nightly")
    list(FILTER tests EXCLUDE REGEX "nightly")
  endif()
  list(TRANSFORM tests REPLACE "FP_TEST\\(([a-z_0-9]+),.*" "${folder}/\\1")
  list(APPEND subjects ${tests})
endforeach()
list(REMOVE_DUPLICATES subjects)

foreach(np IN LISTS FENCEPOST_RANKS)
  foreach(subject IN LISTS subjects)
    add_test(NAME "${subject}/np${np}" COMMAND "${CMAKE_COMMAND}"
      "-DORACLE=${reference}/bin/mpiexec;-n;${np};${PROJECT_BINARY_DIR}/on-reference/fencepost-suite"
      "-DLIBRARY=${launcher};-n;${np};${PROJECT_BINARY_DIR}/${build}/fencepost-suite"
      "-DFOLDER=${PROJECT_BINARY_DIR}/records/${subject}/np${np}"
      -DSUBJECT=${subject} -DNP=${np} -DPROFILE=${FENCEPOST_PROFILE} -DSEED=${FENCEPOST_SEED}
      -P "${PROJECT_SOURCE_DIR}/scripts/check_subject.cmake")
    set_tests_properties("${subject}/np${np}" PROPERTIES
      PROCESSORS ${np} TIMEOUT ${FENCEPOST_TIMEOUT})
  endforeach()
endforeach()
