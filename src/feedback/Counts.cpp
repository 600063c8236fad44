#include "feedback/Counts.h"
#include "compat/Containers.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace lanewise {

uint64_t RegionCounts::entries() const {
  return sum_of(map_range(Buckets, [](Bucket B) { return B.Entries; }));
}

uint64_t RegionCounts::iterations() const {
  return sum_of(map_range(Buckets, [](Bucket B) { return B.Iterations; }));
}

double RegionCounts::meanCount() const {
  return static_cast<double>(iterations()) / static_cast<double>(entries());
}

template <typename Operation>
static void combine(RegionCounts &Into, const RegionCounts &Other,
                    Operation Apply) {
  Into.Changes = Apply(Into.Changes, Other.Changes);
  Into.Ticks = Apply(Into.Ticks, Other.Ticks);
  Into.IdleTicks = Apply(Into.IdleTicks, Other.IdleTicks);
  for (auto [Own, Theirs] : zip(Into.Buckets, Other.Buckets))
    Own = {Apply(Own.Entries, Theirs.Entries),
           Apply(Own.Iterations, Theirs.Iterations)};
}

Expected<std::vector<RunCounts>> readCounts(StringRef Path) {
  constexpr uint64_t MostRuns = 1 << 16;
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  std::vector<RunCounts> Runs;
  for (StringRef Bytes = (*File)->getBuffer(); !Bytes.empty();
       Bytes = Bytes.drop_front(sizeof(RegionCounts))) {
    RegionCounts Next{};
    std::memcpy(&Next, Bytes.data(), std::min(sizeof Next, Bytes.size()));
    if (Bytes.size() < sizeof Next || Next.Run >= MostRuns || !Next.entries())
      return createFileError(
          Path, createStringError("not the counts that probe= writes"));
    Runs.resize(std::max<size_t>(Runs.size(), Next.Run + 1));
    if (auto [Known, IsNew] = Runs[Next.Run].emplace(Next.Fingerprint, Next);
        !IsNew)
      combine(Known->second, Next, std::plus());
  }
  return Runs;
}

std::string serialize(ArrayRef<RunCounts> Runs) {
  std::string Bytes;
  for (auto [Number, Run] : enumerate(Runs))
    for (RegionCounts One : make_second_range(Run)) {
      One.Run = Number;
      Bytes.append(reinterpret_cast<const char *>(&One), sizeof One);
    }
  return Bytes;
}

RunCounts since(const RunCounts &Before, RunCounts After) {
  for (auto &[Fingerprint, Total] : After)
    if (auto Earlier = Before.find(Fingerprint); Earlier != Before.end())
      combine(Total, Earlier->second,
              [](uint64_t X, uint64_t Y) { return X - std::min(X, Y); });
  std::erase_if(After, [](auto &Entry) { return !Entry.second.entries(); });
  return After;
}

} // namespace lanewise
