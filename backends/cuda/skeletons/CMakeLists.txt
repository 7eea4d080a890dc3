accel_add_folder(accel)

# embed_device(NAME HEADER...) joins headers of device/, in order, into embedded/cuda_NAME.inc.
function(embed_device name)
  list(TRANSFORM ARGN REPLACE "(.+)" "../device/\\1.cuh")
  accel_embed(accel cuda_${name} ${ARGN})
endfunction()

embed_device(faults faults)
embed_device(vectors vectors)
