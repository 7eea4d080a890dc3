// accel-programs: runs one whole program and prints its row, or lists the programs.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <exception>
#include <iostream>
#include <map>
#include <stdexcept>

#include "harness.hpp"

namespace bench::programs {
namespace {

Programs all_programs() {
  Programs all;
  for (const auto group :
       {solver_programs, fluid_programs, particle_programs, graph_programs, table_programs, selection_programs,
        learning_programs, product_programs, factorisation_programs, recurrence_programs, difference_programs,
        component_programs, contraction_programs, deepbench_programs, linalg_programs, short_spelling_programs,
        pair_programs, gradient_programs, gradbench_programs}) {
    for (const Program& program : group()) all.push_back(program);
  }
  return all;
}

int run_command(int argc, char** argv) {
  const std::map<std::string, Size> sizes{{"gpu", Size::gpu}, {"cpu", Size::cpu}, {"tiny", Size::tiny}};
  Request request;
  std::string size = "gpu";
  CLI::App app("Prints workload,peer,milliseconds,checksum,first_call_ms for one program. ACCEL_BACKEND says where.",
               "accel-programs");
  app.add_option("program", request.name, "The program to run; without one, all are listed");
  app.add_option("--size", size, "The size of the inputs; gpu by default")->check(CLI::IsMember(sizes));
  app.add_flag("--checksum", request.checksum_only, "Make one call and print only its checksum");
  app.add_flag("--profile", request.profile, "Make three calls and print no row, for ACCEL_PROFILE and ACCEL_LOG");
  app.add_flag("--take-turns", request.take_turns, "Print \"ready\" when warm, and wait for a line before timing");
  CLI11_PARSE(app, argc, argv);
  request.size = sizes.at(size);

  const Programs programs = all_programs();
  if (request.name.empty()) {
    for (const Program& program : programs) std::cout << program.name << '\n';
    return 0;
  }
  const auto chosen = std::ranges::find(programs, request.name, &Program::name);
  if (chosen == programs.end()) {
    throw std::invalid_argument("there is no program \"" + request.name + "\"; with no arguments, all are listed");
  }
  run_program(*chosen, request);
  return 0;
}

}  // namespace
}  // namespace bench::programs

int main(int argc, char** argv) {
  try {
    return bench::programs::run_command(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "accel-programs: " << error.what() << '\n';
    return 1;
  }
}
