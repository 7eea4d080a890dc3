# find_package(accel) reads this file, and defines accel::accel.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.74 CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/accel-targets.cmake)
