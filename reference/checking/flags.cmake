# What `mpicc --races` adds to a command, besides -fsanitize=thread.
set(wrappers ${CMAKE_CURRENT_LIST_DIR}/libc_wrappers.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wrappers})
file(STRINGS ${wrappers} definitions REGEX "^WRAP\\(")
set(RACE_BUILTIN_FLAGS "")
set(RACE_LINKER_FLAG "-Wl")
foreach(definition IN LISTS definitions)
  string(REGEX REPLACE "^WRAP\\([^,]*, ([a-z_]+),.*" "\\1" name "${definition}")
  string(APPEND RACE_BUILTIN_FLAGS " -fno-builtin-${name}")
  string(APPEND RACE_LINKER_FLAG ",--wrap=${name}")
endforeach()

# Volatile accesses get hooks of their own, and function entries get none.
set(RACE_COMPILER_FLAGS "")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  set(RACE_COMPILER_FLAGS
    "--param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0 -Wno-tsan")
elseif(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  set(RACE_COMPILER_FLAGS "-Qunused-arguments -mllvm -tsan-distinguish-volatile")
  string(APPEND RACE_COMPILER_FLAGS " -mllvm -tsan-instrument-func-entry-exit=0")
endif()
