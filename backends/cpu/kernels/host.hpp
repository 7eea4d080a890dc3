// What a compiled kernel may ask of the backend. Both sides compile this file; no exception crosses it.
#pragma once

namespace accel::cpu {

struct Fault {
  unsigned function;  ///< Which of the kernel's functions met it.
  long long order;    ///< Of two faults in one function, the lower is reported, whichever thread was quicker.
  unsigned site;
  int count;
  const long long* values;
};

struct Host {
  using Body = void (*)(const void* closure, long long begin, long long end);

  /// Calls `body` on ranges that cover 0..count-1, splitting none that is within `grain`, and waits.
  void (*parallel)(Host& host, long long count, long long grain, Body body, const void* closure);
  /// Aligned to 64 bytes and kept until the kernel returns. Null if there is no room; the kernel then just returns.
  char* (*allocate)(Host& host, long long bytes);
  /// Whether `report` would keep such a fault.
  bool (*wants)(Host& host, unsigned function, long long order);
  void (*report)(Host& host, const Fault& fault);
  long long cache_bytes;  ///< Results larger than this would not stay in the caches.
  int threads;
  int failed;  ///< Accessed atomically.
};

/// The type of a kernel's `accel_run`.
using Entry = void (*)(const void* parameters, Host& host);

}  // namespace accel::cpu
