#include "emit/shuffle/Butterflies.h"
#include "target/ShuffleCost.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

/// A network in the making.
struct Progress {
  Butterflies Made;
  /// What each register holds, and those that are still needed.
  SmallVector<Elements, 0> Contents;
  SmallVector<int> Live;
  double Cost = 0;
};

class Search {
public:
  Search(ArrayRef<Elements> Given, ArrayRef<Elements> Wanted, unsigned Bits,
         const Target &Machine);

  Progress Best{.Cost = std::numeric_limits<double>::infinity()};

private:
  using Butterfly = std::array<Elements, 2>;
  /// The first result that wants an element, and in which lane.
  using Home = std::pair<int, int>;

  Home homeOf(int Element) const {
    return Element < 0 ? Nowhere : Homes[Element];
  }
  SmallVector<int> resultsIn(ArrayRef<int> Register) const;
  int shuffle(Progress &Now, int First, int Second, ArrayRef<int> Mask) const;
  int assemble(Progress &Now, ArrayRef<int> Result) const;
  SmallVector<std::pair<int, int>> pairsOf(const Progress &Now) const;
  Progress sortedInBlocks(Progress Now) const;
  std::optional<Progress> crossed(const Progress &Now,
                                  ArrayRef<std::pair<int, int>> Pairs,
                                  const Butterfly &Masks) const;
  void listButterflies();
  void explore(const Progress &Now, bool MaySort);

  static constexpr Home Nowhere{INT_MAX, 0};
  ArrayRef<Elements> Wanted;
  unsigned Bits;
  int Lanes, Block;
  const Target &Machine;
  SmallVector<Home, 0> Homes;
  SmallVector<Butterfly, 0> Kinds;
  unsigned TriesLeft = 64;
};

} // namespace

SmallVector<int> Search::resultsIn(ArrayRef<int> Register) const {
  SmallVector<int> Results;
  for (int Element : Register)
    if (Home Own = homeOf(Element); Own != Nowhere)
      Results.push_back(Own.first);
  sort(Results);
  Results.erase(unique(Results), Results.end());
  return Results;
}

int Search::shuffle(Progress &Now, int First, int Second,
                    ArrayRef<int> Mask) const {
  auto Held = map_to_vector<16>(Mask, [&](int From) {
    return From < 0 ? -1
                    : Now.Contents[From < Lanes ? First : Second][From % Lanes];
  });
  Elements Used(Mask);
  for (int &From : Used)
    if (First == Second && From >= 0)
      From %= Lanes;
  if (Held.size() == Now.Contents[First].size() &&
      all_of(enumerate(Held), [&](auto Lane) {
        return homeOf(Lane.value()) == Nowhere ||
               Lane.value() == Now.Contents[First][Lane.index()];
      }))
    return First;
  ShuffleCost Cost = shuffleCost(Used, Lanes, Bits, Machine);
  Now.Cost += Cost.instructions() + Cost.shuffleSlots(*Machine.Cpu);
  Now.Made.Steps.push_back({First, Second, Used});
  Now.Contents.push_back(std::move(Held));
  return static_cast<int>(Now.Contents.size()) - 1;
}

/// Collects \p Result from whichever registers have its elements.
int Search::assemble(Progress &Now, ArrayRef<int> Result) const {
  auto LaneIn = [&](int Register, int Element) {
    const Elements &Held = Now.Contents[Register];
    const int *At = find(Held, Element);
    return At == Held.end() ? -1 : static_cast<int>(At - Held.begin());
  };
  SmallVector<int> Sources;
  for (int Element : Result) {
    auto Has = [&](int Register) { return LaneIn(Register, Element) >= 0; };
    if (none_of(Sources, Has))
      Sources.push_back(*find_if(Now.Live, Has));
  }
  int Done = Sources[0];
  for (size_t Next = std::min<size_t>(1, Sources.size() - 1);
       Next < Sources.size(); ++Next) {
    Elements Mask(Next + 1 < Sources.size() ? Lanes : Result.size(), -1);
    for (auto [From, Element] : zip(Mask, Result))
      if (int Other = LaneIn(Sources[Next], Element);
          (From = LaneIn(Done, Element)) < 0 && Other >= 0)
        From = Other + Lanes;
    Done = shuffle(Now, Done, Sources[Next], Mask);
  }
  return Done;
}

/// Registers that serve the same results, in the order of their lanes there.
/// One that is left over is paired with itself.
SmallVector<std::pair<int, int>> Search::pairsOf(const Progress &Now) const {
  std::map<SmallVector<int>, SmallVector<std::pair<Home, int>>> Alike;
  for (int Register : Now.Live) {
    auto Own = map_to_vector(Now.Contents[Register],
                             [&](int Element) { return homeOf(Element); });
    Alike[resultsIn(Now.Contents[Register])].emplace_back(*min_element(Own),
                                                          Register);
  }
  SmallVector<std::pair<int, int>> Pairs;
  for (auto &[Results, Registers] : Alike) {
    sort(Registers);
    for (size_t Index = 0; Index < Registers.size(); Index += 2)
      Pairs.emplace_back(
          Registers[Index].second,
          Registers[std::min(Index + 1, Registers.size() - 1)].second);
  }
  return Pairs;
}

/// Where a block has several rows, a butterfly separates its columns only once
/// each of those lies together.
Progress Search::sortedInBlocks(Progress Now) const {
  for (int &Register : Now.Live) {
    auto Mask = to_vector<16>(seq(Lanes));
    const Elements &Held = Now.Contents[Register];
    for (int First = 0; First < Lanes; First += Block)
      stable_sort(MutableArrayRef(Mask).slice(First, Block), [&](int X, int Y) {
        return homeOf(Held[X]) < homeOf(Held[Y]);
      });
    Register = shuffle(Now, Register, Register, Mask);
  }
  return Now;
}

/// Nothing, if that round would sort nothing out.
std::optional<Progress> Search::crossed(const Progress &Now,
                                        ArrayRef<std::pair<int, int>> Pairs,
                                        const Butterfly &Masks) const {
  auto Serves = [&](std::pair<int, int> Two, ArrayRef<int> Mask) {
    return resultsIn(
               map_to_vector<16>(
                   Mask,
                   [&](int From) {
                     return Now.Contents[From < Lanes ? Two.first : Two.second]
                                        [From % Lanes];
                   }))
        .size();
  };
  auto Helps = [&](std::pair<int, int> Two) {
    size_t Before = resultsIn(Now.Contents[Two.first]).size();
    auto [Fewer, More] =
        std::ranges::minmax({Serves(Two, Masks[0]), Serves(Two, Masks[1])});
    return Two.first != Two.second && (Fewer == 0 || More < Before);
  };
  if (none_of(Pairs, Helps))
    return std::nullopt;
  Progress Next = Now;
  Next.Live.clear();
  for (auto Two : Pairs) {
    if (Two.first != Two.second && !Helps(Two)) {
      Next.Live.append({Two.first, Two.second});
      continue;
    }
    for (const Elements &Mask : Masks)
      if (Serves(Two, Mask) > 0)
        Next.Live.push_back(shuffle(Next, Two.first, Two.second, Mask));
  }
  return Next;
}

void Search::listButterflies() {
  // Moves Unit lanes as one, within each Span.
  auto Add = [&](int Unit, int Span, auto Pattern) {
    Butterfly &Masks = Kinds.emplace_back();
    int Units = Span / Unit;
    for (int Half : {0, 1})
      for (int Lane : seq(Lanes)) {
        int From = Pattern(Lane % Span / Unit, Half, Units);
        Masks[Half].push_back((From / Units * Lanes) + (Lane / Span * Span) +
                              (From % Units * Unit) + (Lane % Unit));
      }
  };
  auto Zip = [](int At, int Half, int Units) {
    return (At % 2 * Units) + (Half * Units / 2) + (At / 2);
  };
  auto Unzip = [](int At, int Half, int) { return (2 * At) + Half; };
  for (int Unit = 1; Unit < Block; Unit *= 2) {
    Add(Unit, Block, Zip);
    if (2 * Unit < Block)
      Add(Unit, Block, Unzip);
  }
  if (Lanes > Block)
    Add(Block, Lanes, Unzip);
  if (Lanes > 2 * Block)
    Add(2 * Block, Lanes, Unzip);
}

void Search::explore(const Progress &Now, bool MaySort) {
  if (Now.Cost >= Best.Cost || TriesLeft == 0)
    return;
  --TriesLeft;
  SmallVector<std::pair<int, int>> Pairs = pairsOf(Now);
  bool HasMoved = false;
  for (const Butterfly &Masks : Kinds)
    if (std::optional<Progress> Next = crossed(Now, Pairs, Masks)) {
      explore(*Next, MaySort);
      HasMoved = true;
    }
  if (MaySort && Pairs.size() < Now.Live.size() &&
      (!HasMoved || Now.Made.Steps.empty()))
    explore(sortedInBlocks(Now), /*MaySort=*/false);

  Progress Finished = Now;
  for (const Elements &Result : Wanted)
    if (Finished.Cost < Best.Cost)
      Finished.Made.Outputs.push_back(assemble(Finished, Result));
  if (Finished.Cost < Best.Cost)
    Best = std::move(Finished);
}

Search::Search(ArrayRef<Elements> Given, ArrayRef<Elements> Wanted,
               unsigned Bits, const Target &Machine)
    : Wanted(Wanted), Bits(Bits), Lanes(static_cast<int>(Given[0].size())),
      Block(std::min(Lanes, static_cast<int>(BlockBits / Bits))),
      Machine(Machine) {
  for (const Elements &Register : Given)
    Homes.resize(std::max<size_t>(Homes.size(), *max_element(Register) + 1),
                 Nowhere);
  for (auto [Result, Own] : enumerate(Wanted))
    for (auto [Lane, Element] : enumerate(Own))
      Homes[Element] = std::min(Homes[Element], Home(Result, Lane));
  listButterflies();
  Progress Start{.Contents = SmallVector<Elements, 0>(Given)};
  for (auto [Number, Register] : enumerate(Given))
    if (!resultsIn(Register).empty())
      Start.Live.push_back(static_cast<int>(Number));
  explore(Start, /*MaySort=*/true);
}

Butterflies findButterflies(ArrayRef<Elements> Given, ArrayRef<Elements> Wanted,
                            unsigned ElementBits, const Target &Machine) {
  return Search(Given, Wanted, ElementBits, Machine).Best.Made;
}

} // namespace lanewise
