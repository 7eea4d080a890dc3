accel_add_folder(accel)
add_subdirectory(interpreter)
add_subdirectory(cuda)
add_subdirectory(cpu)
