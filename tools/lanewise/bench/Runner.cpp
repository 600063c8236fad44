#include "bench/Runner.h"
#include "Process.h"
#include "Statistics.h"
#include "bench/Clock.h"
#include "bench/DriverSupport.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include <csignal>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

/// The timing is cut into stretches, and each keeps a build's best round. The
/// best of all counts, since a neighbour on the core can only slow it down. How
/// far the usual stretch is behind that is the noise.
static constexpr size_t Stretches = 5;
/// Short, so that most rounds meet no interruption.
static constexpr double RoundNanoseconds = 5e4;
/// The limit is on CPU time, so that a busy machine makes nothing seem to hang.
/// A call that only waits gets this much more.
static constexpr double SecondsToWait = 120;

namespace {

using BestTimes = std::array<double, Stretches>;

/// Objects that a child writes, and its parent reads when it has ended.
template <typename T> class Shared : public MutableArrayRef<T> {
public:
  explicit Shared(size_t Count) : MutableArrayRef<T>(allocate(Count), Count) {}
  ~Shared() { munmap(this->data(), this->size() * sizeof(T)); }
  Shared(const Shared &) = delete;
  Shared &operator=(const Shared &) = delete;

private:
  static T *allocate(size_t Count) {
    void *Memory = mmap(nullptr, Count * sizeof(T), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (Memory == MAP_FAILED)
      report_bad_alloc_error("cannot map shared memory");
    std::uninitialized_value_construct_n(static_cast<T *>(Memory), Count);
    return static_cast<T *>(Memory);
  }
};

struct Board {
  DriverNotes Notes;
  /// The build to blame, and what it was doing.
  size_t Current;
  const char *Stage = "while loading";
  bool IsFinished;
  /// The best nanoseconds for a cycle, and for an independent add.
  double Cycle = INFINITY, Add = INFINITY;
};

struct Lane {
  bool IsOut, IsWrong;
  Note Difference;
  BestTimes Best;
  CounterValues Counted;
};

/// A library, in the child.
class Build {
public:
  Build(StringRef Path, size_t Number, Board &Shown, const RunRules &Rules);

  void setUp() { enter("in setup()"), find<void()>("setup")(); }
  void check() { enter("in check()"), find<void()>("check")(); }
  void run(uint64_t Times) { enter("in run()"), Repeat(Times); }
  void unload() { enter("while unloading"), dlclose(Handle); }

  /// Finds how many runs make a round.
  void pace();
  /// The nanoseconds of one run, over a round.
  double time();
  CounterValues count(const Counters &Meter);

  const size_t Number;

private:
  template <typename Signature> Signature *find(StringRef Name) const {
    return reinterpret_cast<Signature *>(
        dlsym(Handle, (DriverPrefix + Name).str().c_str()));
  }
  void enter(const char *Stage);

  Board &Shown;
  const RunRules &Rules;
  void *Handle = nullptr;
  void (*Repeat)(uint64_t) = nullptr;
  uint64_t Repeats = 1;
  bool WarmsUp = true;
};

} // namespace

Build::Build(StringRef Path, size_t Number, Board &Shown, const RunRules &Rules)
    : Number(Number), Shown(Shown), Rules(Rules) {
  enter("while loading");
  Handle = dlopen(Path.str().c_str(), RTLD_NOW);
  if (!Handle)
    complain("cannot be loaded: " +
             StringRef(dlerror()).split(Path.str() + ": ").second);
  Repeat = find<void(uint64_t)>("repeat");
  startBuild();
}

static void startTimer(int Which, double Seconds) {
  auto Microseconds = static_cast<int64_t>(std::ceil(Seconds * 1e6));
  itimerval Limit{
      .it_value = {Microseconds / 1'000'000, Microseconds % 1'000'000}};
  setitimer(Which, &Limit, nullptr);
}

/// Restarts the timers whose signals end a build that hangs.
void Build::enter(const char *Stage) {
  Shown.Current = Number;
  Shown.Stage = Stage;
  startTimer(ITIMER_PROF, Rules.TimeoutSeconds);
  startTimer(ITIMER_REAL, Rules.TimeoutSeconds + SecondsToWait);
}

double Build::time() {
  // The build before it had the caches and the predictors. After scalar code,
  // some CPUs also run vectors slowly for many microseconds.
  enter("in run()");
  if (WarmsUp)
    Repeat((Repeats + 1) / 2);
  double Start = now();
  Repeat(Repeats);
  return (now() - Start) / static_cast<double>(Repeats);
}

void Build::pace() {
  constexpr uint64_t MostRepeats = 1 << 20;
  double Each = std::min(time(), time());
  while (Each * static_cast<double>(Repeats) < RoundNanoseconds &&
         Repeats < MostRepeats) {
    Repeats *= 2;
    Each = std::min(Each, time());
  }
  WarmsUp = Each < 100 * RoundNanoseconds;
}

CounterValues Build::count(const Counters &Meter) {
  // Long enough that reading the counters hardly shows.
  uint64_t Times = Repeats > 1 ? 4 * Repeats : 1;
  run(1);
  CounterValues Values = Meter.during([&] { Repeat(Times); });
  for (std::optional<double> &Value : Values)
    if (Value)
      *Value /= static_cast<double>(Times);
  return Values;
}

/// Data that is updated in place again and again may decay, and a denormal can
/// take a hundred times as long.
static void flushDenormals() {
#ifdef __x86_64__
  constexpr unsigned FlushToZero = 1 << 15, DenormalsAreZero = 1 << 6;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FlushToZero |
                         DenormalsAreZero);
#else
  constexpr uint64_t FlushToZero = 1 << 24;
  uint64_t Control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(Control));
  asm volatile("msr fpcr, %0" : : "r"(Control | FlushToZero));
#endif
}

static RunOutcome endingOf(int WaitStatus, const Board &Shown,
                           const RunRules &Rules) {
  if (Shown.IsFinished)
    return {};
  if (std::string Complaint = Shown.Notes.Complaint.str(); !Complaint.empty())
    return {Status::Crashed, Complaint};
  if (!WIFSIGNALED(WaitStatus))
    return {Status::Crashed, formatv("exited with status {0} {1}",
                                     WEXITSTATUS(WaitStatus), Shown.Stage)};
  if (int Signal = WTERMSIG(WaitStatus); Signal == SIGPROF || Signal == SIGALRM)
    return {Status::Hung,
            formatv("no answer for {0} s {1}",
                    spellNumber(Rules.TimeoutSeconds +
                                (Signal == SIGALRM ? SecondsToWait : 0)),
                    Shown.Stage)};
  return {Status::Crashed,
          formatv("{0} {1}", strsignal(WTERMSIG(WaitStatus)), Shown.Stage)};
}

static Expected<RunOutcome> inChild(Board &Shown, const RunRules &Rules,
                                    function_ref<void()> Work) {
  if (Error Stop = checkInterrupt())
    return Stop;
  Shown = {};
  outs().flush();
  pid_t Child = fork();
  if (Child == 0) {
    // A crash here is not the tool's, and the kernel's prints are not its
    // report.
    sys::unregisterHandlers();
    for (int Signal : {SIGSEGV, SIGBUS, SIGFPE, SIGALRM, SIGPROF})
      signal(Signal, SIG_DFL);
    sys::Process::PreventCoreFiles();
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    Work();
    Shown.IsFinished = true;
    _exit(0);
  }
  int WaitStatus = 0;
  while (Child > 0 && waitpid(Child, &WaitStatus, 0) < 0 && errno == EINTR)
    if (errorToBool(checkInterrupt()))
      kill(Child, SIGKILL);
  if (Child < 0)
    return createStringError("cannot start a process: " +
                             errnoAsErrorCode().message());
  if (Error Stop = checkInterrupt())
    return Stop;
  return endingOf(WaitStatus, Shown, Rules);
}

Expected<Rehearsal> lanewise::rehearse(StringRef Library,
                                       const Parameters &Values,
                                       const RunRules &Rules, unsigned Runs,
                                       bool IsFenced) {
  Shared<Board> Boards(1);
  Board &Shown = Boards[0];
  Expected<RunOutcome> Ending = inChild(Shown, Rules, [&] {
    startDriverSupport(
        {.Values = &Values, .Notes = &Shown.Notes, .IsFenced = IsFenced});
    Build Only(Library, 0, Shown, Rules);
    Only.setUp();
    Only.run(Runs);
    Only.unload();
  });
  if (!Ending)
    return Ending.takeError();
  Rehearsal Result{std::move(*Ending), Shown.Notes.Overrun};
  for (auto [Number, Name] : enumerate(make_first_range(Values)))
    if (Shown.Notes.Asked[Number])
      Result.Asked.insert(Name);
  return Result;
}

/// The builds that give scalar code's results. The buffers are left as its
/// setup() made them.
static std::vector<Build> checkAll(ArrayRef<std::string> Libraries,
                                   MutableArrayRef<Lane> Lanes, Board &Shown,
                                   const RunRules &Rules) {
  std::vector<Build> Right;
  std::vector<char> Fresh;
  for (auto [Number, Path, Own] : enumerate(Libraries, Lanes)) {
    if (Own.IsOut)
      continue;
    Build Next(Path, Number, Shown, Rules);
    Next.setUp();
    if (Number == 0)
      Fresh = buffersInUse().vec();
    Next.run(1);
    Next.check();
    if (std::optional<std::string> Difference = finishBuild()) {
      Own.IsOut = Own.IsWrong = true;
      Own.Difference.set(*Difference);
    } else {
      Right.push_back(Next);
    }
  }
  copy(Fresh, buffersInUse().begin());
  return Right;
}

/// Short rounds in turn, so that a noisy spell hits every build alike.
static void timeAll(MutableArrayRef<Build> Builds, MutableArrayRef<Lane> Lanes,
                    Board &Shown, const RunRules &Rules,
                    function_ref<void(double)> Report) {
  constexpr size_t BuildsPerClock = 8;
  flushDenormals();
  for (Build &Next : Builds) {
    Next.pace();
    Lanes[Next.Number].Best.fill(INFINITY);
    Report(0);
  }
  double Span =
      Rules.Milliseconds * 1e6 * static_cast<double>(Builds.size()) / Stretches;
  for (size_t Stretch = 0; Stretch < Stretches; ++Stretch) {
    double End = now() + Span;
    do {
      for (auto [Place, Next] : enumerate(Builds)) {
        if (Place % BuildsPerClock == 0) {
          Report(static_cast<double>(Stretch) / Stretches);
          Shown.Cycle = std::min(Shown.Cycle, timeCycle());
          Shown.Add = std::min(Shown.Add, timeIndependentAdd());
        }
        double &Best = Lanes[Next.Number].Best[Stretch];
        Best = std::min(Best, Next.time());
      }
    } while (now() < End);
  }
  // Only now, since open counters slow a virtual machine's interrupts.
  Counters Meter;
  for (Build &Next : Builds)
    Lanes[Next.Number].Counted = Next.count(Meter);
}

Expected<Race> lanewise::race(ArrayRef<std::string> Libraries,
                              const Parameters &Values, const RunRules &Rules,
                              function_ref<void(double)> Report) {
  Shared<Board> Boards(1);
  Board &Shown = Boards[0];
  Shared<Lane> Lanes(Libraries.size());
  Race Result{std::vector<RunOutcome>(Libraries.size())};
  // After each crash, the others start again without the culprit.
  while (!Shown.IsFinished) {
    Expected<RunOutcome> Ending = inChild(Shown, Rules, [&] {
      startDriverSupport(
          {&Values, &Shown.Notes, Rules.Tolerance, Rules.ResultNames});
      std::vector<Build> Right = checkAll(Libraries, Lanes, Shown, Rules);
      timeAll(Right, Lanes, Shown, Rules, Report);
    });
    if (!Ending)
      return Ending.takeError();
    if (!Shown.IsFinished) {
      Lanes[Shown.Current].IsOut = true;
      Result.Outcomes[Shown.Current] = std::move(*Ending);
      if (Shown.Current == 0)
        return Result;
    }
  }
  Result.Gigahertz = 1 / Shown.Cycle;
  Result.AddsPerCycle = Shown.Cycle / Shown.Add;
  for (auto [Own, Found] : zip(Lanes, Result.Outcomes))
    if (Own.IsWrong) {
      Found = {Status::Wrong, Own.Difference.str()};
    } else if (!Own.IsOut) {
      double Best = *min_element(Own.Best),
             Usual = median({Own.Best.begin(), Own.Best.end()});
      Found = {Status::Ok, "", Best, (Usual / Best) - 1, Own.Counted};
    }
  return Result;
}
