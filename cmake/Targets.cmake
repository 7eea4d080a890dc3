# The settings that all of accel's own targets share.

# Files that are compiled together share the cost of their templates, but take longer to change and fill fewer cores.
set(group_size 1)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  if(cores GREATER 0 AND cores LESS 24)
    math(EXPR group_size "24 / ${cores}")
  endif()
endif()
set(ACCEL_UNITY_GROUP_SIZE ${group_size} CACHE STRING "How many files of one folder are compiled together, at most")

function(accel_configure_target target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
                                             UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # Host arithmetic is the reference for the kernels', so it rounds after every operation.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
                                           $<$<BOOL:${ACCEL_WARNINGS_AS_ERRORS}>:-Werror>)
  # The time goes into kernels, so -O3 would only lengthen the build. A parent project may name no build type.
  target_compile_options(${target} PRIVATE $<$<OR:$<CONFIG:Release>,$<CONFIG:>>:-O2 -Wno-error=invalid-pch>)
  if(ACCEL_UNITY_GROUP_SIZE GREATER 1)
    # g++ takes each file of a group for a header, and so objects to its anonymous namespace.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# accel_add_sources(TARGET FILE...) adds files of one folder to a target, in unity groups of equal size.
function(accel_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  list(LENGTH ARGN count)
  if(count LESS 2 OR ACCEL_UNITY_GROUP_SIZE LESS 2)
    return()
  endif()
  math(EXPR groups "(${count} + ${ACCEL_UNITY_GROUP_SIZE} - 1) / ${ACCEL_UNITY_GROUP_SIZE}")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER ${folder} folder)
  set(position 0)
  foreach(source IN LISTS ARGN)
    math(EXPR group "${position} * ${groups} / ${count}")
    math(EXPR position "${position} + 1")
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${folder}_${group})
  endforeach()
endfunction()

# Adds the .cpp files directly in the calling folder to a target.
function(accel_add_folder target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  accel_add_sources(${target} ${sources})
endfunction()

# Gives a target that uses the public headers the one precompiled accel.hpp that all such targets share.
function(accel_precompile_public_headers target)
  if(NOT TARGET accel_public_headers)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/public_headers.cpp CONTENT "#include <accel/accel.hpp>\n")
    add_library(accel_public_headers OBJECT ${PROJECT_BINARY_DIR}/generated/public_headers.cpp)
    accel_configure_target(accel_public_headers)
    target_link_libraries(accel_public_headers PRIVATE accel::accel)
    target_precompile_headers(accel_public_headers PRIVATE <accel/accel.hpp>)
  endif()
  target_precompile_headers(${target} REUSE_FROM accel_public_headers)
endfunction()
