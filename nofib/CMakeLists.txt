# accel-nofib: the tests of this folder run on each backend; those of unit/ see inside the library and run once.

find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "accel: leaving out the tests, which need Catch2 2.13 or 3")
  return()
endif()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(ACCEL_NOFIB_SHARDS ${cores} CACHE STRING "How many CTest entries share the tests of each backend")
set(ACCEL_NOFIB_FILES "*;unit/*" CACHE STRING "The test files to build, as patterns without .cpp: fold;unit/occupancy")

list(TRANSFORM ACCEL_NOFIB_FILES APPEND .cpp OUTPUT_VARIABLE patterns)
file(GLOB language_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
set(unit_sources ${language_sources})
list(FILTER language_sources EXCLUDE REGEX "^unit/")
list(FILTER unit_sources INCLUDE REGEX "^unit/")

function(accel_configure_tests target)
  accel_configure_target(${target})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE accel::accel Catch2::Catch2)
  # The time goes into kernels, not into the tests' own code, and optimising that takes several times as long.
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_executable(accel-nofib support/main.cpp)
accel_configure_tests(accel-nofib)
set_target_properties(accel-nofib PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_options(accel-nofib PRIVATE LINKER:--warn-unresolved-symbols)

# Sources, libraries and definitions that only the unit tests need go on this target.
add_library(accel_nofib_unit OBJECT ${unit_sources} support/process.cpp)
accel_configure_tests(accel_nofib_unit)
target_include_directories(accel_nofib_unit PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/backends)
target_precompile_headers(accel_nofib_unit PRIVATE <support/catch.hpp>)
target_link_libraries(accel-nofib PRIVATE accel_nofib_unit)

if(language_sources)
  add_library(accel_nofib_language OBJECT ${language_sources})
  accel_configure_tests(accel_nofib_language)
  target_precompile_headers(accel_nofib_language PRIVATE <support/catch.hpp>)
  target_link_libraries(accel-nofib PRIVATE accel_nofib_language)
endif()

function(accel_add_nofib_test name)
  foreach(shard RANGE 1 ${ACCEL_NOFIB_SHARDS})
    add_test(NAME nofib.${name}.${shard} COMMAND accel-nofib ${ARGN} --shard ${shard}/${ACCEL_NOFIB_SHARDS})
    set_tests_properties(nofib.${name}.${shard} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${name} TIMEOUT 1500)
  endforeach()
endfunction()

foreach(backend IN ITEMS cuda-emulator cuda cpu interpreter)
  accel_add_nofib_test(${backend} --backend ${backend})
endforeach()
accel_add_nofib_test(unit --unit)
