#include "Containment.h"
#include "llvm/Support/Errno.h"
#include <cfenv>
#include <csetjmp>
#include <mutex>
#include <pthread.h>

using namespace llvm;

namespace {

struct Job {
  function_ref<Error()> Work;
  std::optional<std::string> Failure;
  std::jmp_buf Exit;
};

} // namespace

/// What clang asks for. The caller may be a coroutine with far less.
static constexpr size_t StackBytes = 8 << 20;

static thread_local Job *Current = nullptr;

static void abandonJob(void * /*Data*/, const char *Reason, bool /*IsBug*/) {
  if (!Current)
    return;
  Current->Failure = StringRef(Reason).rtrim().str();
  std::longjmp(Current->Exit, 1);
}

static void *runJob(void *Argument) {
  Current = static_cast<Job *>(Argument);
  // The caller's rounding mode and traps must not reach prices or constants.
  std::fesetenv(FE_DFL_ENV);
  if (setjmp(Current->Exit))
    return nullptr;
  if (Error Failure = Current->Work())
    Current->Failure = toString(std::move(Failure));
  return nullptr;
}

Error lanewise::runContained(function_ref<Error()> Work) {
  static std::once_flag Once;
  std::call_once(Once, [] {
    install_fatal_error_handler(abandonJob);
    install_bad_alloc_error_handler(abandonJob);
  });

  Job Task{Work};
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackBytes);
  pthread_t Thread;
  int Status = pthread_create(&Thread, &Attributes, runJob, &Task);
  pthread_attr_destroy(&Attributes);
  if (Status != 0)
    return createStringError("cannot start a thread: " + sys::StrError(Status));
  pthread_join(Thread, nullptr);
  return Task.Failure ? createStringError(*Task.Failure) : Error::success();
}
