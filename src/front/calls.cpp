// Remembers which of the user's calls is being built on each thread.
#include <accel/detail/function.hpp>

namespace accel::detail {
namespace {

thread_local Call nearest_call;

}  // namespace

CallInProgress::CallInProgress(const Call& call) : outer_(nearest_call) {
  if (call.location.file != nullptr || outer_.location.file == nullptr) nearest_call = call;
}

CallInProgress::~CallInProgress() { nearest_call = outer_; }

Call CallInProgress::nearest() { return nearest_call; }

}  // namespace accel::detail
