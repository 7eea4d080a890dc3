// Times the native peers and prints "workload,peer,milliseconds,checksum" rows. Arguments, if any, select workloads.
#include <set>

#include "harness.cuh"

float* uniforms(i64 n, u32 seed) {
  return generate<float>(n, [=] __device__(i64 i) { return uniform(i, seed); });
}

int main(int argc, char** argv) {
  const std::set<std::string> chosen(argv + 1, argv + argc);
  CHECK(cublasCreate(&blas));
  for (const Workloads& group : {library_workloads(), handwritten_workloads(), overhead_workloads()}) {
    for (const auto& [name, run] : group) {
      if (!chosen.empty() && chosen.count(name) == 0) continue;
      workload = name;
      CHECK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
      run();
      for (void* p : allocations) CHECK(cudaFree(p));
      allocations.clear();
    }
  }
  return 0;
}
