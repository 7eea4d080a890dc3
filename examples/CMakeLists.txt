# Each folder with a main.cpp is an example, built as bin/NAME by the target example-NAME.

find_package(CLI11 CONFIG QUIET)
find_package(PNG QUIET)
if(NOT CLI11_FOUND OR NOT PNG_FOUND)
  message(STATUS "accel: leaving out the examples, which need CLI11 and libpng")
  return()
endif()

add_subdirectory(common)

# An example's other sources make a library, so that its test.cpp can join accel-nofib and run on every backend.
function(accel_add_example name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|test)\\.cpp$")
  add_library(example_${name}_core STATIC)
  accel_add_sources(example_${name}_core ${sources})
  target_link_libraries(example_${name}_core PUBLIC example_common)
  accel_configure_target(example_${name}_core)
  accel_precompile_public_headers(example_${name}_core)

  add_executable(example-${name} ${name}/main.cpp)
  target_link_libraries(example-${name} PRIVATE example_${name}_core)
  accel_configure_target(example-${name})
  accel_precompile_public_headers(example-${name})
  set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

  if(TARGET accel-nofib AND ("*" IN_LIST ACCEL_NOFIB_FILES OR name IN_LIST ACCEL_NOFIB_FILES))
    set(tests ${tests} ${name}/test.cpp PARENT_SCOPE)
    target_include_directories(accel_nofib_language PRIVATE .)
    target_link_libraries(accel-nofib PRIVATE example_${name}_core)
  endif()
endfunction()

set(tests)
file(GLOB mains CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */main.cpp)
foreach(main IN LISTS mains)
  cmake_path(GET main PARENT_PATH name)
  accel_add_example(${name})
endforeach()
if(tests)
  accel_add_sources(accel_nofib_language ${tests})
  target_include_directories(accel_nofib_language PRIVATE .)
endif()

if(ACCEL_BUILD_TESTS)
  add_test(NAME examples.programs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_programs ${PROJECT_BINARY_DIR}/bin)
endif()
