# accel_embed(TARGET NAME FILE...) makes the files' text, joined, a string literal that TARGET gets with
# `#include "embedded/NAME.inc"`. Lines that include another file or say `#pragma once` are left out.

if(CMAKE_SCRIPT_MODE_FILE)
  set(text "")
  foreach(file IN LISTS FILES)
    file(READ ${file} part)
    string(REGEX REPLACE "\n#(include \"|pragma once)[^\n]*" "" part "${part}")
    string(APPEND text "${part}")
  endforeach()
  file(WRITE ${OUTPUT} "R\"accel_text(${text})accel_text\"\n")
  return()
endif()

add_custom_target(accel_embedded)

function(accel_embed target name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE files)
  set(output ${PROJECT_BINARY_DIR}/generated/embedded/${name}.inc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${name}"
    VERBATIM)
  add_custom_target(accel_embed_${name} DEPENDS ${output})
  add_dependencies(${target} accel_embed_${name})
  add_dependencies(accel_embedded accel_embed_${name})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
