# What the public headers are like to compile against.

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "accel: leaving out the tests of compile errors and compile time, which need Python 3.10")
  return()
endif()

get_target_property(boost_folders Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM boost_folders PREPEND -I)
foreach(name IN ITEMS mistakes compile_time)
  add_test(NAME headers.${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py
                                        ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR}/include ${boost_folders})
  set_tests_properties(headers.${name} PROPERTIES LABELS headers TIMEOUT 600)
endforeach()
