accel_add_folder(accel)

# embed_device(NAME HEADER...) joins headers of device/, in order, into embedded/cuda_NAME.inc.
function(embed_device name)
  list(TRANSFORM ARGN REPLACE "(.+)" "../device/\\1.cuh")
  accel_embed(accel cuda_${name} ${ARGN})
endfunction()

embed_device(faults faults)
embed_device(vectors vectors)
embed_device(fold_rows teams chunks fold_rows)
embed_device(fold_columns teams fold_columns)
embed_device(row teams chunks row)
embed_device(scan teams look_back warp_scan tiles scan)
embed_device(scan_columns teams look_back warp_scan scan_columns)
embed_device(filter teams look_back warp_scan tiles filter)
embed_device(segments teams look_back warp_scan segments)
