// What an emulated kernel sees of the emulator. Both sides compile this text, so it includes nothing.
#pragma once

namespace accel::cuda::emulator {

enum class WarpOp : int { sync, shuffle, ballot, match };

struct Machine {
  // The thread that is running.
  int thread, threads;
  int block[3], blocks[3];
  unsigned char* dynamic_shared;

  /// The block's own copy of the shared variable that `key` names.
  void* (*shared)(const void* key, unsigned long bytes);
  int (*sync_block)(bool flag);
  /// Waits for `lanes`, then gives the value of lane `source`, or the lanes whose value is not 0 or equals this one's.
  unsigned (*warp)(WarpOp op, unsigned lanes, unsigned long long value, int source);
  /// Lets other threads run: always, or now and then.
  void (*yield)();
  void (*may_yield)();
  void (*misaligned)();
};

/// What each kernel's object exports under the kernel's name.
struct Entry {
  void (*run)(const unsigned char* arguments);
  unsigned long argument_bytes;
  int max_threads;
};

}  // namespace accel::cuda::emulator
