#include "emit/shuffle/ShuffleNetwork.h"
#include "emit/shuffle/Rounds.h"
#include "target/ShuffleCost.h"
#include "llvm/ADT/BitVector.h"
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

/// Derives the shuffles that take the registers from one layout to the next.
class NetworkBuilder {
public:
  NetworkBuilder(const Transposition &Job, const Target &Machine, Route Way);

  /// Cycles, were it all that a loop did.
  double cycles() const;
  ShuffleNetwork Network;

private:
  bool isUsed(int Element) const {
    return Element >= 0 && (Job.Fields >> (Element % Job.Factor) & 1);
  }
  int laneOf(int Register, int Element) const {
    const auto *Found = find(Registers[Register], Element);
    return Found == Registers[Register].end()
               ? -1
               : static_cast<int>(Found - Registers[Register].begin());
  }
  void advance(const Snapshot &Next);
  int assemble(const Contents &Wanted);
  int shuffle(int First, int Second, const Contents &Wanted);

  const Transposition &Job;
  const Target &Machine;
  Snapshot Registers;
  /// The registers of the current layout that hold each element.
  SmallVector<SmallVector<int, 2>, 0> Holders;
  ShuffleCost Cost;
};

} // namespace

/// A register with as much of \p Wanted as the two have.
int NetworkBuilder::shuffle(int First, int Second, const Contents &Wanted) {
  ShuffleNetwork::Step Step{First, Second};
  Contents Result;
  bool Moves = false;
  for (auto [Lane, Element] : enumerate(Wanted)) {
    int From = Element < 0 ? -1 : laneOf(First, Element);
    if (int Other = Element < 0 ? -1 : laneOf(Second, Element);
        From < 0 && Other >= 0)
      From = Other + static_cast<int>(Job.Rows);
    Step.Mask.push_back(From);
    Result.push_back(From < 0 ? -1 : Element);
    Moves |= From >= 0 && From != static_cast<int>(Lane);
  }
  if (!Moves)
    return First;
  Cost = Cost + shuffleCost(Step.Mask, Job.Rows, Job.ElementBits, Machine);
  Network.Steps.push_back(std::move(Step));
  Registers.push_back(std::move(Result));
  return static_cast<int>(Registers.size()) - 1;
}

int NetworkBuilder::assemble(const Contents &Wanted) {
  SmallVector<int> Sources;
  for (int Element : Wanted) {
    if (Element < 0 ||
        any_of(
            Holders[Element], [&](int R) { return is_contained(Sources, R); }))
      continue;
    auto Share = [&](int Register) {
      return count_if(Wanted, [&](int E) {
        return E >= 0 && is_contained(Holders[E], Register);
      });
    };
    Sources.push_back(Holders[Element].size() == 1
                          ? Holders[Element][0]
                          : std::ranges::max(Holders[Element], {}, Share));
  }
  if (Sources.empty())
    return -1;
  // A chain keeps the part that is done in place, so that each link is a blend
  // wherever its new elements are in place too.
  int Done = shuffle(Sources[0],
                     Sources[std::min<size_t>(1, Sources.size() - 1)], Wanted);
  for (int Source : drop_begin(Sources, std::min<size_t>(2, Sources.size())))
    Done = shuffle(Done, Source, Wanted);
  return Done;
}

void NetworkBuilder::advance(const Snapshot &Next) {
  Holders.assign(size_t{Job.Rows} * Job.Factor, {});
  for (int Register : Network.Outputs)
    for (int Element : Register < 0 ? ArrayRef<int>() : Registers[Register])
      if (isUsed(Element))
        Holders[Element].push_back(Register);
  Network.Outputs.clear();
  for (Contents Wanted : Next) {
    for (int &Element : Wanted)
      Element = isUsed(Element) ? Element : -1;
    Network.Outputs.push_back(assemble(Wanted));
  }
}

NetworkBuilder::NetworkBuilder(const Transposition &Job, const Target &Machine,
                               Route Way)
    : Job(Job), Machine(Machine) {
  Snapshot InMemory, Fields(Job.Factor);
  for (ArrayRef<int> Pieces : Way.Memory) {
    Contents Held;
    for (int Offset : Pieces)
      append_range(
          Held, seq<int>(Offset,
                         Offset + static_cast<int>(Job.Rows / Pieces.size())));
    if (none_of(Held, [&](int Element) { return isUsed(Element); }))
      continue;
    InMemory.push_back(Held);
    Network.Memory.emplace_back(Pieces);
  }
  bool CoversGaps = popcount(Job.Fields) != static_cast<int>(Job.Factor) &&
                    Network.Memory[0].size() < Job.Rows;
  Network.Masked = Job.Masked || (Job.IsStore && CoversGaps);

  for (unsigned Element : seq(Job.Factor * Job.Rows))
    Fields[Element % Job.Factor].push_back(static_cast<int>(Element));
  SmallVector<Snapshot, 0> All{InMemory};
  append_range(All, Way.Rounds);
  All.push_back(Fields);
  if (Job.Reversed) {
    for (Contents &Field : Fields)
      std::ranges::reverse(Field);
    All.push_back(Fields);
  }
  if (Job.IsStore)
    std::ranges::reverse(All);

  Registers = All.front();
  append_range(Network.Outputs, seq(static_cast<int>(Registers.size())));
  for (const Snapshot &Next : drop_begin(All))
    advance(Next);
}

double NetworkBuilder::cycles() const {
  const Profile &Cpu = *Machine.Cpu;
  auto Whole = static_cast<double>(Network.Memory.size());
  double Pieces = Whole * static_cast<double>(Network.Memory[0].size());
  // Joining halves is a blend with a load. Smaller pieces take a shuffle.
  bool AreBlocks =
      Job.Rows * Job.ElementBits / Network.Memory[0].size() >= BlockBits;
  double Joins = Pieces - Whole;
  double Shuffles =
      Cost.shuffleSlots(Cpu) + (AreBlocks && !Job.IsStore ? 0 : Joins);
  double Operations = Cost.instructions() + Joins;
  double Accesses = Pieces / (Job.IsStore ? Cpu.VectorStores : Cpu.VectorLoads);
  if (Job.IsStore && Network.Masked)
    Accesses =
        std::max(Accesses, Whole * Job.Rows * Cpu.MaskedStoreCyclesPerLane);
  double Issue = (Operations + Pieces) / Cpu.IssueWidth;
  // The loop has other work too, so spare capacity is worth something.
  return std::max({Accesses, Shuffles / Cpu.ShufflePipes,
                   Operations / Cpu.VectorPipes}) +
         (Issue / 2);
}

const ShuffleNetwork &cheapestNetwork(const Transposition &Job,
                                      const Target &Machine) {
  // The same few jobs come up in every shape of every loop.
  thread_local std::map<
      std::tuple<Transposition, Isa, unsigned, bool, const Profile *>,
      ShuffleNetwork>
      Known;
  auto [Entry, IsNew] =
      Known.try_emplace({Job, Machine.Level, Machine.VectorBits,
                         Machine.HasBytePermute, Machine.Cpu});
  if (!IsNew)
    return Entry->second;
  double Least = std::numeric_limits<double>::infinity();
  for (Route &Way : routesFor(Job)) {
    NetworkBuilder Built(Job, Machine, std::move(Way));
    if (double Cycles = Built.cycles(); Cycles < Least) {
      Least = Cycles;
      Entry->second = std::move(Built.Network);
      Entry->second.Cycles = Cycles;
    }
  }
  return Entry->second;
}

} // namespace lanewise
