#include "emit/shuffle/Transposer.h"
#include "compat/Containers.h"
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

/// Lanes of a source that stay together, and the number of the first.
struct Part {
  Value *V;
  int First;
};

/// Parts that share a register, each with the lane that it starts at.
using Filling = SmallVector<std::pair<Part, unsigned>, 4>;

} // namespace

static unsigned bitsOf(const Value *V) {
  return V->getType()->getScalarSizeInBits();
}

/// Lanes that are joined would share their poison.
static Value *frozen(Builder &B, Value *V) {
  return B.CreateFreeze(isa<LoadInst>(V) ? V : keepApart(B, V));
}

static Value *asLanesOf(Builder &B, Value *V, Type *Lane) {
  return B.CreateBitCast(
      V, withLanes(Lane, lanesOf(V) * bitsOf(V) / Lane->getScalarSizeInBits()));
}

/// Lays \p Parts one after the other into registers of \p Lanes.
static SmallVector<Filling> lineUp(ArrayRef<Part> Parts, unsigned Lanes) {
  SmallVector<Filling> Registers;
  unsigned Free = Lanes;
  for (Part Next : Parts) {
    Free = alignTo(Free, lanesOf(Next.V));
    if (Free >= Lanes) {
      Registers.emplace_back();
      Free = 0;
    }
    Registers.back().emplace_back(Next, Free);
    Free += lanesOf(Next.V);
  }
  return Registers;
}

/// Puts each part in the block where its elements are wanted, so that none has
/// to cross from one block to another.
static SmallVector<Filling> fillByBlock(ArrayRef<Part> Parts,
                                        ArrayRef<Elements> Wanted,
                                        unsigned Lanes, unsigned Block) {
  DenseMap<int, unsigned> Blocks;
  for (const Elements &Result : Wanted)
    for (auto [Lane, Element] : enumerate(Result))
      Blocks.try_emplace(Element, Lane / Block);
  SmallVector<SmallVector<Part>, 4> Sorted(Lanes / Block);
  for (Part Next : Parts)
    for (int Element : seq<int>(Next.First, Next.First + lanesOf(Next.V)))
      if (auto Own = Blocks.find(Element); Own != Blocks.end()) {
        Sorted[Own->second].push_back(Next);
        break;
      }
  SmallVector<Filling> Registers;
  for (auto [Number, Own] : enumerate(Sorted))
    for (auto [Index, Filled] : enumerate(lineUp(Own, Block))) {
      Registers.resize(std::max(Registers.size(), Index + 1));
      for (auto [Next, At] : Filled)
        Registers[Index].emplace_back(Next, At + (Number * Block));
    }
  return Registers;
}

/// The \p Lanes lanes of \p Filled from \p First on. Null if they are empty.
static Value *build(Builder &B, const Filling &Filled, unsigned First,
                    unsigned Lanes) {
  auto Inside = filter_to_vector(Filled, [&](const auto &One) {
    return One.second >= First && One.second < First + Lanes;
  });
  if (Inside.empty() || lanesOf(Inside[0].first.V) == Lanes)
    return Inside.empty() ? nullptr : Inside[0].first.V;
  Type *Lane = Inside[0].first.V->getType()->getScalarType();
  unsigned Bits = Lane->getScalarSizeInBits();
  if (Lanes * Bits > BlockBits) {
    Value *Halves[] = {build(B, Filled, First, Lanes / 2),
                       build(B, Filled, First + (Lanes / 2), Lanes / 2)};
    for (Value *&Half : Halves)
      Half = Half ? Half : Constant::getNullValue(withLanes(Lane, Lanes / 2));
    return concatenate(B, Halves);
  }
  // As one number, a short row goes from memory straight into its lane.
  Value *All = Constant::getNullValue(withLanes(Lane, Lanes));
  for (auto [Next, At] : Inside) {
    unsigned Length = lanesOf(Next.V);
    Type *Row = Length * Bits == 64 ? B.getDoubleTy()
                                    : cast<Type>(B.getIntNTy(Length * Bits));
    All = B.CreateInsertElement(
        asLanesOf(B, All, Row),
        B.CreateBitCast(Length > 1 ? frozen(B, Next.V) : Next.V, Row),
        (At - First) / Length);
  }
  return asLanesOf(B, All, Lane);
}

static SmallVector<Value *> runButterflies(Builder &B,
                                           ArrayRef<Value *> Sources,
                                           ArrayRef<Elements> Wanted,
                                           const Target &Machine) {
  unsigned Bits = bitsOf(Sources[0]), Block = BlockBits / Bits, Lanes = Block;
  for (Value *Source : Sources)
    Lanes = std::max(Lanes, bit_floor(lanesOf(Source)));
  for (const Elements &Result : Wanted)
    Lanes = std::max<unsigned>(Lanes, bit_ceil(Result.size()));
  Lanes = std::min(Lanes, Machine.VectorBits / Bits);

  SmallVector<Part> Parts;
  int Next = 0;
  for (Value *Source : Sources)
    for (unsigned Done = 0; Done < lanesOf(Source);) {
      unsigned Length = std::min(Lanes, bit_floor(lanesOf(Source) - Done));
      Parts.push_back({slice(B, Source, Done, Length), Next});
      Done += Length;
      Next += static_cast<int>(Length);
    }
  SmallVector<Elements> Results;
  for (ArrayRef<int> Left : Wanted)
    for (; !Left.empty(); Left = Left.drop_front(Results.back().size()))
      Results.emplace_back(Left.take_front(Lanes));

  bool AreShort =
      all_of(Parts, [&](Part Some) { return lanesOf(Some.V) <= Block; });
  SmallVector<Value *> Registers;
  SmallVector<Elements> Given;
  for (const Filling &Filled : AreShort
                                   ? fillByBlock(Parts, Results, Lanes, Block)
                                   : lineUp(Parts, Lanes)) {
    Value *Register = build(B, Filled, 0, Lanes);
    Registers.push_back(Filled.size() > 1 ? keepApart(B, Register) : Register);
    Elements &Held = Given.emplace_back(Lanes, -1);
    for (auto [Some, At] : Filled)
      std::iota(&Held[At], &Held[At] + lanesOf(Some.V), Some.First);
  }
  Butterflies Network = findButterflies(Given, Results, Bits, Machine);
  for (auto [Number, Step] : enumerate(Network.Steps)) {
    Value *First = Registers[Step.First], *Second = Registers[Step.Second];
    Value *V = First == Second
                   ? pick(B, First, Step.Mask)
                   : B.CreateShuffleVector(First, Second, Step.Mask);
    // A store can take a part of a register as it is.
    bool IsPart = First == Second && Step.Mask.size() < Lanes;
    Registers.push_back(IsPart ? V : keepApart(B, V));
  }
  ArrayRef<int> Outputs = Network.Outputs;
  return map_to_vector<6>(Wanted, [&](const Elements &Result) {
    SmallVector<Value *> Own;
    for (size_t Done = 0; Done < Result.size(); Done += Lanes)
      Own.push_back(Registers[takeFront(Outputs)]);
    return concatenate(B, Own);
  });
}

/// Moves \p Ratio neighbours as one wide lane, and cuts each out afterwards. A
/// shift and a mask then extend it, where a shuffle would have to.
static std::optional<SmallVector<Value *>>
moveAsWideLanes(Builder &B, ArrayRef<Value *> Sources,
                ArrayRef<Elements> Wanted, int Ratio, const Target &Machine) {
  if (any_of(Sources, [&](Value *V) { return lanesOf(V) % Ratio; }) ||
      any_of(Wanted, [&](const Elements &Result) {
        return any_of(Result, [&](int Element) {
          return Element % Ratio != Result[0] % Ratio;
        });
      }))
    return std::nullopt;
  Type *Narrow = Sources[0]->getType()->getScalarType();
  unsigned Bits = Narrow->getScalarSizeInBits();
  SmallVector<Elements> Wide;
  auto Places = map_to_vector(Wanted, [&](Elements Result) {
    for (int &Element : Result)
      Element /= Ratio;
    if (!is_contained(Wide, Result))
      Wide.push_back(Result);
    return find(Wide, Result) - Wide.begin();
  });
  SmallVector<Value *> Moved = runButterflies(
      B,
      map_to_vector(Sources,
                    [&](Value *V) {
                      return asLanesOf(B, frozen(B, V),
                                       B.getIntNTy(Ratio * Bits));
                    }),
      Wide, Machine);
  SmallVector<Value *> Results;
  for (auto [Result, Place] : zip(Wanted, Places))
    Results.push_back(
        B.CreateTrunc(B.CreateLShr(Moved[Place], Result[0] % Ratio * Bits),
                      withLanes(Narrow, Result.size())));
  return Results;
}

/// The reverse, for sources that have just been cut from wider lanes: those
/// that will be neighbours are shifted into one lane, and never packed.
static std::optional<SmallVector<Value *>>
joinInWideLanes(Builder &B, ArrayRef<Value *> Sources,
                ArrayRef<Elements> Wanted, const Target &Machine) {
  auto Uncut = map_to_vector(Sources, [](Value *V) {
    return isa<TruncInst>(V) ? cast<TruncInst>(V)->getOperand(0) : V;
  });
  auto Lanes = static_cast<int>(lanesOf(Sources[0]));
  unsigned Bits = bitsOf(Sources[0]), Ratio = bitsOf(Uncut[0]) / Bits;
  Type *Ty = Uncut[0]->getType();
  if (Ratio < 2 || !isPowerOf2_32(bitsOf(Uncut[0])) ||
      any_of(Uncut, [&](Value *V) { return V->getType() != Ty; }))
    return std::nullopt;
  for (const Elements &Result : Wanted)
    while (Result.size() % Ratio)
      Ratio /= 2;
  if (Ratio < 2)
    return std::nullopt;

  SmallVector<Elements> Neighbours, Wide;
  for (ArrayRef<int> Left : Wanted)
    for (Wide.emplace_back(); !Left.empty(); Left = Left.drop_front(Ratio)) {
      ArrayRef<int> Run = Left.take_front(Ratio);
      if (any_of(Run, [&](int One) { return One % Lanes != Run[0] % Lanes; }))
        return std::nullopt;
      auto From = map_to_vector<16>(Run, [&](int One) { return One / Lanes; });
      if (!is_contained(Neighbours, From))
        Neighbours.push_back(From);
      auto Joined = find(Neighbours, From) - Neighbours.begin();
      Wide.back().push_back(static_cast<int>(Joined * Lanes) +
                            (Run[0] % Lanes));
    }
  auto Joined = map_to_vector(Neighbours, [&](ArrayRef<int> From) {
    SmallVector<Value *> Fields;
    for (auto [Place, Source] : enumerate(From)) {
      Value *Field = frozen(B, Uncut[Source]);
      if (Place + 1 < Ratio)
        Field = B.CreateAnd(Field, maskTrailingOnes<uint64_t>(Bits));
      Fields.push_back(Place ? B.CreateShl(Field, Place * Bits) : Field);
    }
    return B.CreateTrunc(B.CreateOr(Fields),
                         Ty->getWithNewBitWidth(Ratio * Bits));
  });
  return map_to_vector<6>(
      runButterflies(B, Joined, Wide, Machine),
      [&](Value *V) { return asLanesOf(B, V, B.getIntNTy(Bits)); });
}

SmallVector<Value *> transpose(Builder &B, ArrayRef<Value *> Sources,
                               ArrayRef<Elements> Wanted, Type *Widened,
                               const Target &Machine) {
  for (unsigned Ratio =
           Widened ? Widened->getScalarSizeInBits() / bitsOf(Sources[0]) : 1;
       Ratio > 1; Ratio /= 2)
    if (auto Moved = moveAsWideLanes(B, Sources, Wanted,
                                     static_cast<int>(Ratio), Machine))
      return *Moved;
  if (auto Joined = joinInWideLanes(B, Sources, Wanted, Machine))
    return *Joined;
  return runButterflies(B, Sources, Wanted, Machine);
}

} // namespace lanewise
