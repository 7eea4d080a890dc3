# The settings that all of accel's own targets share.

function(accel_configure_target target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  # Host arithmetic is the reference for the kernels', so it rounds after every operation.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
                                           $<$<BOOL:${ACCEL_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Adds the .cpp files directly in the calling folder to a target.
function(accel_add_folder target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  target_sources(${target} PRIVATE ${sources})
endfunction()
