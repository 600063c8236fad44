#include "cost/LoopLimits.h"
#include "compat/Containers.h"
#include "cost/Idioms.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"
#include <map>
#include <numeric>

using namespace llvm;

namespace lanewise {

using Instructions = ArrayRef<const Instruction *>;

/// The longest latency from \p Source to each instruction that depends on it.
static DenseMap<const Value *, double> latenciesFrom(const Instruction *Source,
                                                     Instructions Body,
                                                     const UopTable &Lowered) {
  DenseMap<const Value *, double> Ready{{Source, 0}};
  for (const Instruction *I :
       Body.drop_until([&](auto *Some) { return Some == Source; })
           .drop_front()) {
    if (isa<PHINode>(I) && I->getParent() == Body.front()->getParent())
      continue;
    double Start = -1;
    for (const Value *Operand : I->operands())
      Start = std::max(Start, lookupOr(Ready, Operand, -1));
    if (Start >= 0)
      Ready[I] = Start + Lowered.at(I).Latency;
  }
  return Ready;
}

/// Follows the longest latency through the vector operations of one trip.
static void findDepth(LoopLimits &Result, Instructions Body,
                      const UopTable &Lowered, const Profile &Cpu) {
  struct Path {
    double Latency = 0;
    /// The vector operations that come before its first.
    double Start = 0;
  };
  DenseMap<const Value *, Path> Ready;
  double Issued = 0;
  for (const Instruction *I : Body) {
    Path Longest{.Start = Issued};
    for (const Value *Operand : I->operands())
      if (Path Own = Ready.lookup(Operand); Own.Latency > Longest.Latency)
        Longest = Own;
    const Uops &Own = Lowered.at(I);
    Issued += Own[Limit::Vector];
    Longest.Latency += Own[Limit::Vector] > 0 ? Own.Latency : 0;
    // A stream whose address waits for a mask cannot hide its misses.
    constexpr double MissOverHit = 6;
    if (PatternMatch::match(
            I, PatternMatch::m_Intrinsic<Intrinsic::masked_load>()) &&
        Ready.lookup(I->getOperand(0)).Latency > 0)
      Longest.Latency += Cpu.TransferLatency + (MissOverHit * Cpu.LoadLatency);
    Ready[I] = Longest;
    if (Longest.Latency > Result.Depth) {
      Result.Depth = Longest.Latency;
      Result.AlongDepth = Issued - Longest.Start;
    }
  }
}

/// In an innermost loop, the x86 back end branches rather than wait for a
/// condition that comes much later than the values, if that shortens a chain.
static unsigned selectsThatBranch(const PHINode &Phi, Instructions Body,
                                  const DenseMap<const Value *, double> &Ready,
                                  const UopTable &Lowered) {
  constexpr double LeastGain = 4;
  return count_if(Body, [&](const Instruction *I) {
    const auto *Select = dyn_cast<SelectInst>(I);
    if (!Select || !I->getType()->isIntOrPtrTy() ||
        I->getType()->isIntegerTy(1) ||
        Ready.lookup(Select->getCondition()) <
            LeastGain + std::max(Ready.lookup(Select->getTrueValue()),
                                 Ready.lookup(Select->getFalseValue())))
      return false;
    DenseMap<const Value *, double> After = latenciesFrom(I, Body, Lowered);
    return any_of(Phi.incoming_values(),
                  [&](const Value *Next) { return After.contains(Next); });
  });
}

namespace {
struct PendingStore {
  const Instruction *Store;
  Fact To;
  int64_t Bytes;
};

/// Cycles a trip that a load loses to a store: as a chain back to that store,
/// or by blocking other loads.
struct ForwardingDelay {
  double Chain = 0, Blocking = 0;
  bool Fails = false;
};
} // namespace

/// What \p Load loses to the youngest store that it overlaps. The first
/// \p Earlier of \p Stores come before it in the body.
static ForwardingDelay forwardingDelay(const Instruction *Load,
                                       Instructions Body,
                                       ArrayRef<PendingStore> Stores,
                                       size_t Earlier, const UopTable &Lowered,
                                       const Trace &T, const Profile &Cpu) {
  // An older store has reached the cache.
  constexpr int64_t OldestTrip = 8, OldestStore = 128;
  Fact From = T.Addresses.at(Load);
  int64_t Loaded = accessedBytes(*Load), Age = 0;
  for (int64_t Trips = 0; Trips <= OldestTrip; ++Trips)
    for (const auto &[Store, To, Bytes] :
         reverse(Trips ? Stores : Stores.take_front(Earlier))) {
      if (++Age > OldestStore)
        return {};
      int64_t Into = From.at(Trips) - To.Value;
      if (To.Step != From.Step || Into >= Bytes || Into <= -Loaded)
        continue;
      bool Forwards =
          isa<StoreInst>(Store) && Into >= 0 && Into + Loaded <= Bytes;
      double Delay = Cpu.FailedForwardCycles;
      if (Forwards)
        Delay = Load->getType()->isIntOrPtrTy()
                    ? std::max(Cpu.ScalarForwardCycles, Cpu.LoadLatency)
                    : Cpu.VectorForwardCycles;
      double Path = lookupOr(latenciesFrom(Load, Body, Lowered), Store, -1);
      if (Path < 0)
        return {0, Forwards ? 0 : Delay / static_cast<double>(Trips + 1),
                !Forwards};
      return {(Delay + Path) / static_cast<double>(std::max<int64_t>(Trips, 1)),
              0, !Forwards};
    }
  return {};
}

/// Whether the scheduler moves \p V down to its only user, as it does a load
/// for a vector, with the first steps on it, and a lane on its way to memory.
static bool sinksToItsUser(const Value *V, unsigned Depth = 3) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !I->hasOneUse())
    return false;
  if (isa<LoadInst>(I))
    return !I->getType()->isIntOrPtrTy() ||
           isa<InsertElementInst, SExtInst, ZExtInst>(I->user_back());
  if (isa<ExtractElementInst>(I))
    return true;
  return Depth > 0 && I->getType()->isVectorTy() && !isa<PHINode>(I) &&
         all_of(I->operands(), [&](const Value *Operand) {
           return isa<Constant>(Operand) || sinksToItsUser(Operand, Depth - 1);
         });
}

/// The stores, and the loads, that it takes to fit values into \p Available
/// registers. \p Registers says how many a value needs.
static std::pair<double, double>
spillsOf(const Loop &L, Instructions Body, int Available,
         function_ref<int(const Value *)> Registers) {
  // Backwards from the end, where the next trip's phis are alive.
  SmallPtrSet<const Value *, 32> Live, Invariants;
  int Now = 0, Peak = 0, Fixed = 0;
  auto Use = [&](const Value *V) {
    if (L.isLoopInvariant(V))
      Fixed += Invariants.insert(V).second ? Registers(V) : 0;
    else
      Now += Live.insert(V).second ? Registers(V) : 0;
  };
  for (const PHINode &Phi : L.getHeader()->phis())
    for (const Value *V : Phi.incoming_values())
      if (!L.isLoopInvariant(V))
        Use(V);
  for (const Instruction *I : reverse(Body)) {
    Now -= Live.erase(I) ? Registers(I) : 0;
    for (const Value *V : I->operands())
      if (!isa<PHINode>(I) && (L.isLoopInvariant(V) || !sinksToItsUser(V)))
        Use(V);
    Peak = std::max(Peak, Now);
  }
  // Invariants give way first, since they need no store.
  double Stored = std::max(0, Peak - Available) / 2.0;
  return {Stored, Stored + std::clamp(Peak + Fixed - Available, 0, Fixed)};
}

static Uops spillsOf(const Loop &L, Instructions Body, const Target &Machine) {
  auto [VectorStores, VectorLoads] =
      spillsOf(L, Body, static_cast<int>(Machine.vectorRegisters()),
               [&](const Value *V) {
                 bool IsMask = Machine.has(Feature::MaskRegisters) &&
                               V->getType()->isIntOrIntVectorTy(1);
                 if (IsMask || isa<UndefValue>(V))
                   return 0;
                 // All the parts of a splat are one register.
                 auto Parts = static_cast<int>(vectorRegistersOf(V, Machine));
                 return Parts > 1 && isSplatValue(V) ? 1 : Parts;
               });
  // An accumulator without a register is stored on every trip, and the
  // allocator moves others about to make room for it.
  constexpr double Temporaries = 2, StoresForEach = 1.5;
  double Carried = Temporaries - Machine.vectorRegisters();
  for (const PHINode &Phi : L.getHeader()->phis())
    if (L.isInnermost() && !Phi.getType()->isIntOrIntVectorTy(1))
      Carried += vectorRegistersOf(&Phi, Machine);
  double More = std::max(0.0, (StoresForEach * Carried) - VectorStores);
  VectorStores += More;
  VectorLoads += More;
  auto [Stores, Loads] =
      spillsOf(L, Body, static_cast<int>(Machine.integerRegisters()),
               [&](const Value *V) {
                 const auto *I = dyn_cast<Instruction>(V);
                 return V->getType()->isIntOrPtrTy() && !isa<Constant>(V) &&
                        !(I && L.contains(I) && isAddressArithmetic(*I));
               });
  // An integer that is spilled is stored once and, on average, reloaded once.
  Uops Spills;
  Spills[Limit::VectorStores] = VectorStores;
  Spills[Limit::VectorLoads] = VectorLoads;
  Spills[Limit::Stores] = VectorStores + (2 * Stores);
  Spills[Limit::Loads] = VectorLoads + Loads + Stores;
  Spills[Limit::Issue] = VectorStores + (4 * Stores);
  return Spills;
}

/// Only an innermost loop's addresses are strength-reduced. The loop around it
/// computes its own, and where each of the inner one's streams starts.
static double addressWorkOf(const Loop &L, Instructions Body) {
  if (L.isInnermost())
    return 0;
  auto IsInInnerLoop = [&](const User *U) {
    return any_of(L, [&](const Loop *Inner) {
      return Inner->contains(cast<Instruction>(U));
    });
  };
  return static_cast<double>(count_if(Body, [&](const Instruction *I) {
    return (isa<GetElementPtrInst>(I)
                ? any_of(I->users(), IsInInnerLoop)
                : I->isBinaryOp() && !isa<Constant>(I->getOperand(1))) &&
           isAddressArithmetic(*I);
  }));
}

/// Among how many arrays the lanes of \p Address choose.
static unsigned arraysBehind(const Value *Address, const Loop &L) {
  const auto *I = dyn_cast<Instruction>(Address);
  if (!I || !L.contains(I))
    return 1;
  if (isa<GetElementPtrInst, ExtractElementInst>(I))
    return arraysBehind(I->getOperand(0), L);
  unsigned Arrays = 0;
  if (isa<SelectInst>(I) ||
      (isa<PHINode>(I) && I->getParent() != L.getHeader()))
    for (const Value *Option : I->operands())
      if (Option->getType()->isPtrOrPtrVectorTy())
        Arrays += isa<SelectInst>(Option) ? arraysBehind(Option, L) : 1;
  return std::max(Arrays, 1U);
}

/// A load that chooses among arrays goes through the lines of them all.
static double chosenBytesOf(const Loop &L, Instructions Body, const Trace &T) {
  double Bytes = 0;
  for (const Instruction *I : Body)
    if ((isa<LoadInst>(I) && !T.Addresses.contains(I)) ||
        PatternMatch::match(
            I, PatternMatch::m_Intrinsic<Intrinsic::masked_gather>()))
      if (unsigned Arrays = arraysBehind(I->getOperand(0), L); Arrays > 1)
        Bytes += static_cast<double>(Arrays * accessedBytes(*I));
  return Bytes;
}

static double newBytesOf(Instructions Body, const Trace &T) {
  constexpr int64_t Line = 64;
  // Accesses that move alike and lie close together share their lines.
  std::map<std::pair<int64_t, int64_t>, int64_t> Streams;
  for (const Instruction *I : Body)
    if (auto Where = T.Addresses.find(I); Where != T.Addresses.end())
      Streams[{(Where->second.Value + (1 << 13)) >> 14, Where->second.Step}] +=
          std::max(Line, accessedBytes(*I));
  double Bytes = 0;
  for (auto [Stream, Touched] : Streams)
    Bytes += static_cast<double>(std::min(std::abs(Stream.second), Touched));
  return Bytes;
}

/// A vector that lies across two cache lines takes a second slot. Only the
/// distances within an array are known, so its first access is taken to be
/// aligned.
static Uops lineCrossingsOf(Instructions Body, const Trace &T,
                            const Target &Machine) {
  constexpr int64_t Line = 64;
  Uops Extra;
  SmallDenseMap<int64_t, int64_t> Firsts;
  for (const Instruction *I : Body) {
    auto Where = T.Addresses.find(I);
    if (Where == T.Addresses.end() ||
        !accessedData(*I)->getType()->isVectorTy())
      continue;
    const Fact &At = Where->second;
    int64_t Offset =
        At.Value - Firsts.try_emplace(At.array(), At.Value).first->second;
    int64_t Bytes = accessedBytes(*I),
            Each = std::min<int64_t>(Bytes, Machine.VectorBits / 8);
    // It goes through every multiple of this within a line.
    int64_t Grain = std::gcd(std::gcd(At.Step, Line), Bytes > Each ? Each : 0);
    double Crossing = 0;
    for (int64_t Start = Offset & (Grain - 1); Start < Line; Start += Grain)
      Crossing += Start + Each > Line;
    Extra[I->getType()->isVoidTy() ? Limit::VectorStores
                                   : Limit::VectorLoads] +=
        Crossing * static_cast<double>(Grain * Bytes) /
        static_cast<double>(Line * Each);
  }
  return Extra;
}

LoopLimits LoopLimits::of(const Loop &L, Instructions Body,
                          const UopTable &Lowered, const Trace &T,
                          const Target &Machine) {
  LoopLimits Result{.Spills = spillsOf(L, Body, Machine),
                    .NewBytes =
                        newBytesOf(Body, T) + chosenBytesOf(L, Body, T)};
  findDepth(Result, Body, Lowered, *Machine.Cpu);
  Result.Spills.add(lineCrossingsOf(Body, T, Machine));
  double AddressWork = addressWorkOf(L, Body);
  Result.Spills[Limit::Issue] += AddressWork;
  Result.Spills[Limit::Integer] += AddressWork;
  for (const PHINode &Phi : L.getHeader()->phis()) {
    DenseMap<const Value *, double> Ready = latenciesFrom(&Phi, Body, Lowered);
    for (const Value *Next : Phi.incoming_values())
      Result.Chain = std::max(Result.Chain, Ready.lookup(Next));
    if (Machine.suffers(Fault::SelectsBranch) && L.isInnermost())
      Result.HiddenBranches += selectsThatBranch(Phi, Body, Ready, Lowered);
  }
  SmallVector<PendingStore, 0> Stores;
  for (const Instruction *I : Body)
    if (I->getType()->isVoidTy() && T.Addresses.contains(I))
      Stores.push_back({I, T.Addresses.at(I), accessedBytes(*I)});
  double Blocked = 0;
  size_t Earlier = 0;
  for (const Instruction *I : Body) {
    Result.Prefetches |= PatternMatch::match(
        I, PatternMatch::m_Intrinsic<Intrinsic::prefetch>());
    if (!T.Addresses.contains(I))
      continue;
    if (I->getType()->isVoidTy()) {
      ++Earlier;
      continue;
    }
    auto [Chain, Blocking, Fails] =
        forwardingDelay(I, Body, Stores, Earlier, Lowered, T, *Machine.Cpu);
    Blocked += Blocking;
    Result.FailsToForward |= Fails;
    Result.Forwarding = std::max({Result.Forwarding, Chain, Blocked});
  }
  return Result;
}

} // namespace lanewise
