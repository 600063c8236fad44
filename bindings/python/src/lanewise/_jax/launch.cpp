// Runs a kernel's workgroups for an XLA FFI call. Each kernel's handler is one
// call of lanewiseXlaLaunch. This file is compiled in every process, so it uses
// the C API: the C++ one takes seconds to compile.
#include "xla/ffi/api/c_api.h"
#include <atomic>
#include <cstdint>
#include <vector>

namespace {

using Kernel = void(void *const *Buffers, int64_t Workgroup);

/// What XLA promises its own kernels, and what ours assume.
constexpr uintptr_t Alignment = 64;

/// Workgroups that the calling thread and XLA's pool claim one at a time. No
/// thread waits for another, so a busy pool delays nothing.
struct Job {
  const XLA_FFI_Api *Api;
  XLA_FFI_Future *Done;
  Kernel *Run;
  std::vector<void *> Buffers;
  int64_t Workgroups;
  std::atomic<int64_t> Owners;
  std::atomic<int64_t> Claimed = 0;
  std::atomic<int64_t> Finished = 0;
};

void discard(const XLA_FFI_Api *Api, XLA_FFI_Error *Error) {
  XLA_FFI_Error_Destroy_Args Args{XLA_FFI_Error_Destroy_Args_STRUCT_SIZE,
                                  nullptr, Error};
  if (Error)
    Api->XLA_FFI_Error_Destroy(&Args);
}

void work(void *Shared) {
  auto *J = static_cast<Job *>(Shared);
  for (int64_t Next; (Next = J->Claimed++) < J->Workgroups;) {
    J->Run(J->Buffers.data(), Next);
    if (++J->Finished < J->Workgroups)
      continue;
    XLA_FFI_Future_SetAvailable_Args Args{
        XLA_FFI_Future_SetAvailable_Args_STRUCT_SIZE, nullptr, J->Done};
    discard(J->Api, J->Api->XLA_FFI_Future_SetAvailable(&Args));
  }
  if (--J->Owners == 0)
    delete J;
}

/// The threads worth calling on, this one included. There may be no pool.
int64_t threadsFor(const XLA_FFI_CallFrame &Call, int64_t Workgroups) {
  int64_t Threads = 1;
  XLA_FFI_ThreadPool_NumThreads_Args Args{
      XLA_FFI_ThreadPool_NumThreads_Args_STRUCT_SIZE, nullptr, Call.ctx,
      &Threads};
  if (Workgroups > 1)
    discard(Call.api, Call.api->XLA_FFI_ThreadPool_NumThreads(&Args));
  return Threads < Workgroups ? Threads : Workgroups;
}

XLA_FFI_Error *runInParallel(XLA_FFI_CallFrame &Call, Kernel *Run,
                             std::vector<void *> Buffers, int64_t Workgroups,
                             int64_t Threads) {
  XLA_FFI_Future_Create_Args Create{XLA_FFI_Future_Create_Args_STRUCT_SIZE,
                                    nullptr, nullptr};
  if (XLA_FFI_Error *Error = Call.api->XLA_FFI_Future_Create(&Create))
    return Error;
  Call.future = Create.future;
  auto *J = new Job{Call.api,           Call.future, Run,
                    std::move(Buffers), Workgroups,  Threads};
  XLA_FFI_ThreadPool_Schedule_Args Task{
      XLA_FFI_ThreadPool_Schedule_Args_STRUCT_SIZE, nullptr, Call.ctx, work, J};
  for (int64_t Helper = 1; Helper < Threads; ++Helper)
    if (XLA_FFI_Error *Error = Call.api->XLA_FFI_ThreadPool_Schedule(&Task)) {
      discard(Call.api, Error);
      --J->Owners;
    }
  work(J);
  return nullptr;
}

/// XLA asks a handler for its version when it is registered.
bool answerQuery(const XLA_FFI_CallFrame &Call) {
  XLA_FFI_Extension_Base *Query = Call.extension_start;
  if (!Query || Query->type != XLA_FFI_Extension_Metadata)
    return false;
  XLA_FFI_Metadata &Answer =
      *reinterpret_cast<XLA_FFI_Metadata_Extension *>(Query)->metadata;
  Answer.api_version = {XLA_FFI_Api_Version_STRUCT_SIZE, nullptr,
                        XLA_FFI_API_MAJOR, XLA_FFI_API_MINOR};
  Answer.traits = 0;
  Answer.state_type_id = XLA_FFI_UNKNOWN_TYPE_ID;
  return true;
}

/// Operands, then results.
std::vector<void *> buffersOf(const XLA_FFI_CallFrame &Call) {
  std::vector<void *> Buffers(Call.args.size + Call.rets.size);
  for (int64_t I = 0; void *&Data : Buffers) {
    void *Buffer = I < Call.args.size ? Call.args.args[I]
                                      : Call.rets.rets[I - Call.args.size];
    Data = static_cast<XLA_FFI_Buffer *>(Buffer)->data;
    ++I;
  }
  return Buffers;
}

} // namespace

extern "C" XLA_FFI_Error *lanewiseXlaLaunch(XLA_FFI_CallFrame *Call,
                                            Kernel *Run, int64_t Workgroups) {
  if (answerQuery(*Call))
    return nullptr;
  std::vector<void *> Buffers = buffersOf(*Call);
  for (void *Data : Buffers)
    if (reinterpret_cast<uintptr_t>(Data) % Alignment) {
      XLA_FFI_Error_Create_Args Args{
          XLA_FFI_Error_Create_Args_STRUCT_SIZE, nullptr,
          "Lanewise: a kernel's buffer is not aligned to 64 bytes",
          XLA_FFI_Error_Code_INVALID_ARGUMENT};
      return Call->api->XLA_FFI_Error_Create(&Args);
    }
  if (int64_t Threads = threadsFor(*Call, Workgroups); Threads > 1)
    return runInParallel(*Call, Run, std::move(Buffers), Workgroups, Threads);
  for (int64_t Workgroup = 0; Workgroup < Workgroups; ++Workgroup)
    Run(Buffers.data(), Workgroup);
  return nullptr;
}
