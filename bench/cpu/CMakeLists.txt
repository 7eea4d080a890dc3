# The peers of `accel-bench --backend cpu`, compiled as their author would compile them.

find_package(TBB 2021 CONFIG QUIET COMPONENTS tbb)
if(NOT TBB_FOUND)
  message(STATUS "accel: leaving out the benchmarks' CPU peers, which need libtbb-dev")
  return()
endif()

add_library(accel-bench-peers OBJECT)
accel_configure_target(accel-bench-peers)
accel_add_folder(accel-bench-peers)
# Without -fopenmp-simd, the standard library's unsequenced algorithms would stay scalar.
target_compile_options(accel-bench-peers PRIVATE -O3 -march=native -ffp-contract=fast -fopenmp-simd)
target_compile_definitions(accel-bench-peers PUBLIC BENCH_HAS_CPU_PEERS)
target_link_libraries(accel-bench-peers PUBLIC TBB::tbb)
target_link_libraries(accel-bench PRIVATE accel-bench-peers)

find_path(ACCEL_FFTW_INCLUDE fftw3.h)
find_library(ACCEL_FFTW fftw3f)
find_library(ACCEL_FFTW_THREADS fftw3f_threads)
mark_as_advanced(ACCEL_FFTW_INCLUDE ACCEL_FFTW ACCEL_FFTW_THREADS)
if(ACCEL_FFTW_INCLUDE AND ACCEL_FFTW AND ACCEL_FFTW_THREADS)
  target_compile_definitions(accel-bench-peers PRIVATE BENCH_HAS_FFTW)
  target_include_directories(accel-bench-peers SYSTEM PRIVATE ${ACCEL_FFTW_INCLUDE})
  target_link_libraries(accel-bench-peers PUBLIC ${ACCEL_FFTW_THREADS} ${ACCEL_FFTW})
endif()
