#include "Process.h"
#include "OutputFile.h"
#include "ScratchFile.h"
#include "feedback/PlanFile.h"
#include "search/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include <atomic>
#include <csignal>
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

static std::atomic<bool> IsInterrupted;
static std::atomic<pid_t> RunningGroup;

/// Gently, so that a build can delete its unfinished outputs.
static void stopRunningGroup() {
  if (pid_t Group = RunningGroup)
    kill(-Group, SIGTERM);
}

void lanewise::deferInterrupts() {
  sys::SetInterruptFunction([] {
    IsInterrupted = true;
    stopRunningGroup();
  });
}

static std::string optionsWith(const std::string &Items) {
  return sys::Process::GetEnv("LANEWISE_OPTIONS").value_or("") + " " + Items;
}

Error lanewise::checkInterrupt() {
  return IsInterrupted ? createStringError("interrupted") : Error::success();
}

Error lanewise::checkOptionsLeaveChoice() {
  // Our own plan file takes the place of the user's, which need not exist yet.
  ScratchFile None("json");
  if (Error Failure = writeFile(None.path(), PlanFile().text()))
    return Failure;
  Expected<Options> Opts =
      Options::parse(optionsWith(Options::item("plans", None.path())));
  if (!Opts)
    return createStringError("LANEWISE_OPTIONS: " + toString(Opts.takeError()));
  if (Opts->Force || Opts->RandomSeed || Opts->DisableAll || Opts->Bisect)
    return createStringError("LANEWISE_OPTIONS leaves no plans to try; remove "
                             "force=, disable=all and bisect=");
  return Error::success();
}

std::string Completion::describeFailure() const {
  constexpr size_t MostLines = 20;
  SmallVector<StringRef> Lines;
  SplitString(Errors.empty() ? Output : Errors, Lines, "\n");
  if (Lines.empty())
    return Failure;
  return Failure + ":\n" + join(ArrayRef(Lines).take_back(MostLines), "\n");
}

static std::vector<std::string> environmentFor(const Invocation &Command) {
  std::vector<std::string> Own = Command.Variables, All;
  Own.push_back("TMPDIR=" + scratchRoot());
  if (!Command.Options.empty())
    Own.push_back("LANEWISE_OPTIONS=" + optionsWith(Command.Options));
  for (char **Next = environ; *Next; ++Next)
    if (none_of(Own, [&](StringRef Ours) {
          return Ours.split('=').first == StringRef(*Next).split('=').first;
        }))
      All.emplace_back(*Next);
  append_range(All, Own);
  return All;
}

Expected<Completion> lanewise::runProgram(const Invocation &Command) {
  if (Error Stop = checkInterrupt())
    return Stop;
  ScratchFile Output("out"), Errors("err");
  std::vector<std::string> Environment = environmentFor(Command);
  std::string Trouble;
  auto Start = std::chrono::steady_clock::now();
  sys::ProcessInfo Child = sys::ExecuteNoWait(
      Command.Line.front(), to_vector_of<StringRef>(Command.Line),
      ArrayRef(to_vector_of<StringRef>(Environment)),
      {StringRef(), Output.path(), Errors.path()}, /*MemoryLimit=*/0, &Trouble,
      /*ExecutionFailed=*/nullptr, /*AffinityMask=*/nullptr,
      /*DetachProcess=*/Command.OwnsGroup);
  if (Child.Pid == sys::ProcessInfo::InvalidPid)
    return createStringError("cannot run '" + Command.Line.front() +
                             "': " + Trouble);
  if (Command.OwnsGroup)
    RunningGroup = Child.Pid;
  if (IsInterrupted)
    stopRunningGroup();
  int Status =
      sys::Wait(Child,
                Command.Timeout ? std::optional(Command.Timeout) : std::nullopt,
                &Trouble)
          .ReturnCode;
  std::chrono::duration<double> Taken =
      std::chrono::steady_clock::now() - Start;
  RunningGroup = 0;
  bool TimedOut =
      Status < 0 && Command.Timeout && Taken.count() >= Command.Timeout;
  if (TimedOut && Command.OwnsGroup)
    kill(-Child.Pid, SIGKILL);
  if (Error Stop = checkInterrupt())
    return Stop;

  Completion Done{.Seconds = Taken.count()};
  if (TimedOut)
    Done.Failure = formatv("did not finish in {0} s", Command.Timeout);
  else if (Status < 0)
    Done.Failure = "failed (" + Trouble + ")";
  else if (Status > 0)
    Done.Failure = formatv("exited with status {0}", Status);
  if (Error Failure = joinErrors(Output.read().moveInto(Done.Output),
                                 Errors.read().moveInto(Done.Errors)))
    return Failure;
  return Done;
}
