#include "bench/DriverSupport.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"
#include <cmath>
#include <csignal>
#include <random>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

static constexpr size_t ArenaBytes = size_t{4} << 30, HugePage = 1 << 21,
                        FenceBytes = 1 << 26;
/// Three cache lines, so that buffers of equal sizes fall into different sets.
static constexpr size_t GapBytes = 192, LineBytes = 64;

namespace {

// Every build gets the same inputs.
// NOLINTNEXTLINE(bugprone-random-generator-seed)
struct Support : DriverContext {
  char *Arena = nullptr;
  size_t Used = 0;
  /// What follows each buffer: its gap, or its fence.
  std::vector<ArrayRef<char>> Margins;
  /// All the memory that buffers come from.
  std::vector<ArrayRef<char>> Mapped;
  std::mt19937_64 Random;

  unsigned Builds = 0;
  std::vector<std::vector<char>> Reference;
  size_t Results = 0;
  std::optional<std::string> Difference;

  template <typename T> void compare(ArrayRef<T> Got, const Twine &Name);
  template <typename T> void result(ArrayRef<T> Got);
};

} // namespace

static Support State;

void Note::set(const Twine &Text) {
  Letters = {};
  Text.str().copy(Letters.data(), Letters.size() - 1);
}

void lanewise::complain(const Twine &Text) {
  State.Notes->Complaint.set(Text);
  _exit(1);
}

static char *mapMemory(size_t Bytes) {
  void *Start = mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Start == MAP_FAILED)
    complain(Twine("cannot map memory for the buffers: ") +
             std::strerror(errno));
  State.Mapped.emplace_back(static_cast<char *>(Start), Bytes);
  return static_cast<char *>(Start);
}

/// When it returns, the access is made again, and ends the process.
static void noteOverrun(int /*Signal*/, siginfo_t *Fault, void * /*Context*/) {
  const auto *Address = static_cast<const char *>(Fault->si_addr);
  for (auto [Number, Fence] : enumerate(State.Margins))
    if (Fence.begin() <= Address && Address < Fence.end())
      State.Notes->Overrun = Number;
}

void lanewise::startDriverSupport(const DriverContext &Context) {
  static_cast<DriverContext &>(State) = Context;
  if (State.IsFenced) {
    struct sigaction Action{};
    Action.sa_sigaction = noteOverrun;
    Action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
    sigaction(SIGSEGV, &Action, nullptr);
    return;
  }
  char *Start = mapMemory(ArenaBytes + HugePage);
  State.Arena = Start + offsetToAlignedAddr(Start, Align(HugePage));
  madvise(State.Arena, ArenaBytes, MADV_HUGEPAGE);
}

void lanewise::startBuild() {
  State.Used = GapBytes;
  State.Margins.clear();
  State.Random.seed(1);
  State.Results = 0;
  State.Difference.reset();
  ++State.Builds;
}

MutableArrayRef<char> lanewise::buffersInUse() {
  return {State.Arena, State.Used};
}

template <typename T> static bool agree(T Got, T Wanted, double Tolerance) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(Got) || std::isnan(Wanted))
      return std::isnan(Got) && std::isnan(Wanted);
    if (Tolerance == 0 || std::isinf(Wanted))
      return Got == Wanted && std::signbit(Got) == std::signbit(Wanted);
    return std::abs(Got - Wanted) <=
           Tolerance * std::max<T>(1, std::abs(Wanted));
  }
  return Got == Wanted;
}

template <typename T>
void Support::compare(ArrayRef<T> Got, const Twine &Name) {
  ArrayRef Bytes(reinterpret_cast<const char *>(Got.data()),
                 Got.size() * sizeof(T));
  size_t Number = Results++;
  if (Builds == 1)
    Reference.push_back(Bytes.vec());
  if (Difference)
    return;
  if (Number >= Reference.size() || Reference[Number].size() != Bytes.size()) {
    Difference = (Name + " has another size than in scalar code").str();
    return;
  }
  if (Bytes == ArrayRef(Reference[Number]))
    return;
  const auto *Wanted = reinterpret_cast<const T *>(Reference[Number].data());
  for (size_t Index = 0; Index < Got.size() && !Difference; ++Index)
    if (!agree(Got[Index], Wanted[Index], Tolerance))
      Difference =
          formatv("{0} {1} of {2} is {3}, but {4} in scalar code",
                  sizeof(T) == 1 ? "byte" : "element", Index, Name.str(),
                  spellNumber(Got[Index]), spellNumber(Wanted[Index]));
}

template <typename T> void Support::result(ArrayRef<T> Got) {
  compare(Got, Results < ResultNames.size()
                   ? ResultNames[Results]
                   : "result " + std::to_string(Results + 1));
}

std::optional<std::string> lanewise::finishBuild() {
  if (State.Builds == 1 && State.Results == 0)
    complain("check() reports no result, so no candidate could be checked");
  for (auto [Number, Gap] : enumerate(State.Margins))
    State.compare(
        ArrayRef(reinterpret_cast<const uint8_t *>(Gap.data()), Gap.size()),
        "the memory after buffer " + Twine(Number + 1));
  if (!State.Difference && State.Results != State.Reference.size())
    return "it reports fewer results than scalar code";
  return State.Difference;
}

static char *fencedBuffer(size_t Bytes) {
  size_t Page = sys::Process::getPageSizeEstimate(),
         Usable = alignTo(Bytes + GapBytes, Page);
  char *Fence = mapMemory(Usable + FenceBytes) + Usable;
  mprotect(Fence, FenceBytes, PROT_NONE);
  State.Margins.emplace_back(Fence, FenceBytes);
  return Fence - alignTo(Bytes, LineBytes);
}

static double uniform(double Low, double High) {
  return Low +
         ((High - Low) * static_cast<double>(State.Random() >> 11) * 0x1p-53);
}

template <typename T>
static void fillUniformly(T *To, size_t Count, double Low, double High) {
  std::generate_n(To, Count, [&] {
    double Next = uniform(Low, High);
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(static_cast<int64_t>(std::floor(Next)));
    return static_cast<T>(Next);
  });
}

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

void *lanewise_bench_buffer(size_t Bytes) {
  size_t Padded = alignTo(Bytes, LineBytes) + GapBytes;
  if (Bytes > ArenaBytes || State.Used + Padded > ArenaBytes)
    complain("the buffers need more than the limit of 4 GiB");
  size_t Offset = std::exchange(State.Used, State.Used + Padded);
  if (State.IsFenced)
    return fencedBuffer(Bytes);
  char *Start = State.Arena + Offset;
  State.Margins.emplace_back(Start + Bytes, Padded - Bytes);
  return std::memset(Start, 0, Padded);
}

void lanewise_bench_release(void *Memory) {
  const auto *Start = static_cast<const char *>(Memory);
  if (Memory && none_of(State.Mapped, [&](ArrayRef<char> Range) {
        return Range.begin() <= Start && Start < Range.end();
      }))
    std::free(Memory);
}

long lanewise_bench_opaque(long Value) { return Value; }

double lanewise_bench_parameter(const char *Name, double ByDefault) {
  auto Found = State.Values->find(std::string_view(Name));
  if (Found == State.Values->end())
    return ByDefault;
  State.Notes->Asked.set(std::distance(State.Values->begin(), Found));
  const std::vector<double> &List = Found->second;
  return List.size() == 1 ? List[0] : List[State.Random() % List.size()];
}

double lanewise_bench_uniform(double Low, double High) {
  return uniform(Low, High);
}

void lanewise_bench_fill_f32(float *To, size_t Count, float Low, float High) {
  fillUniformly(To, Count, Low, High);
}

void lanewise_bench_fill_f64(double *To, size_t Count, double Low,
                             double High) {
  fillUniformly(To, Count, Low, High);
}

void lanewise_bench_fill_i32(int32_t *To, size_t Count, int32_t Low,
                             int32_t High) {
  fillUniformly(To, Count, Low, High);
}

void lanewise_bench_fill_bytes(uint8_t *To, size_t Count, int Low, int High) {
  fillUniformly(To, Count, Low, High);
}

void lanewise_bench_result_bytes(const uint8_t *From, size_t Count) {
  State.result(ArrayRef(From, Count));
}

void lanewise_bench_result_f32(const float *From, size_t Count) {
  State.result(ArrayRef(From, Count));
}

void lanewise_bench_result_f64(const double *From, size_t Count) {
  State.result(ArrayRef(From, Count));
}

void lanewise_bench_result_ending(void (*Function)()) {
  // A child inherits no timer, and must not outlive this process by long.
  unsigned Left = alarm(0);
  pid_t Child = fork();
  alarm(Left + (Child == 0));
  if (Child == 0) {
    Function();
    _exit(0);
  }
  int Status = 0;
  if (Child < 0 || waitpid(Child, &Status, 0) < 0)
    complain("cannot run a child process");
  auto Signal =
      static_cast<uint8_t>(WIFSIGNALED(Status) ? WTERMSIG(Status) : 0);
  State.result(ArrayRef(Signal));
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
