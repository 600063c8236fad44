#include "analysis/FirstIteration.h"
#include "analysis/Aliasing.h"
#include "analysis/LocalArrays.h"
#include "compat/Containers.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Walks the first iteration in order, since a load may be made early only if
/// scalar code is known to make it too.
class FirstIteration {
public:
  FirstIteration(const Analyses &A, const Loop &L, LoopFacts &Facts);

  void visit(Instruction &I);
  void passExit(BasicBlock *Exiting);

private:
  const SCEV *addressOf(Instruction &Access) const {
    return A.SE.getSCEV(getLoadStorePointerOperand(&Access));
  }
  bool runsAlways(const Instruction &I) const {
    return A.DT.dominates(I.getParent(), L.getLoopLatch());
  }
  /// The loop's loads and stores at the address of \p Load, in order.
  ArrayRef<Instruction *> accessesLike(LoadInst &Load) const {
    return ByAddress.find(addressOf(Load))->second;
  }
  bool isStoredTo(LoadInst &Load) const {
    return any_of(accessesLike(Load), IsaPred<StoreInst>);
  }
  bool usesStale(const Instruction &I) const {
    return any_of(I.operands(), [&](Value *V) { return Stale.contains(V); });
  }
  bool isAtFixedAddress(LoadInst &Load) const;
  bool isKnownToExist(LoadInst &Load) const;
  std::optional<FixedLoad> asEarlyLoad(LoadInst &Load) const;
  void findCounter(LoadInst &First);
  void findReloaded(PHINode &Phi);
  void visitLoad(LoadInst &Load);

  const Analyses &A;
  const Loop &L;
  LoopFacts &Facts;
  LocalArrays Locals;
  DenseMap<const SCEV *, SmallVector<Instruction *, 2>> ByAddress;
  /// Whether some store to a fixed address is under a condition, as a push is.
  bool HasConditionalState = false;
  SmallVector<StoreInst *> Stores;
  /// Values from a load that follows a store. Read in front of the loop, they
  /// may be ones that scalar code never sees, until the guards say otherwise.
  SmallPtrSet<Value *, 8> Stale;
  bool ExitIsStale = false;
};

} // namespace

FirstIteration::FirstIteration(const Analyses &A, const Loop &L,
                               LoopFacts &Facts)
    : A(A), L(L), Facts(Facts), Locals(findLocalArrays(A, L)) {
  for (BasicBlock *Block : Facts.Blocks)
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I)) {
        ByAddress[addressOf(I)].push_back(&I);
        HasConditionalState |= isa<StoreInst>(I) && !runsAlways(I) &&
                               L.isInnermost() &&
                               A.SE.isLoopInvariant(addressOf(I), &L);
      }
}

bool FirstIteration::isAtFixedAddress(LoadInst &Load) const {
  if (Facts.DetoursWrite || !Load.isSimple() || usesStale(Load) ||
      Locals.contains(Load.getPointerOperand()) ||
      A.LI.getLoopFor(Load.getParent()) != &L)
    return false;
  std::optional<Affine> Address = Facts.Values.affine(Load.getPointerOperand());
  return Address && Address->Step->isZero();
}

bool FirstIteration::isKnownToExist(LoadInst &Load) const {
  return !A.checksReads() && L.isLoopInvariant(Load.getPointerOperand()) &&
         isDereferenceableAndAlignedPointer(
             Load.getPointerOperand(), Load.getType(), Load.getAlign(),
             Load.getDataLayout(), L.getLoopPreheader()->getTerminator(), &A.AC,
             &A.DT);
}

std::optional<FixedLoad> FirstIteration::asEarlyLoad(LoadInst &Load) const {
  if (runsAlways(Load) && !ExitIsStale)
    return FixedLoad{&Load, Facts.Count};
  // Any other value is as well loaded under its mask, which needs no guard.
  bool SteersLoop = runsAlways(Load) || HasConditionalState ||
                    Load.getType()->isPointerTy() ||
                    Facts.Values.isInvariant(&Load);
  if (SteersLoop && isKnownToExist(Load))
    return FixedLoad{&Load, nullptr};
  if (HasConditionalState && Load.getType()->isIntOrPtrTy() &&
      A.SE.isLoopInvariant(addressOf(Load), &L))
    return FixedLoad{&Load, nullptr, /*AwaitsScalarCode=*/true};
  return std::nullopt;
}

/// "v->length++", once or more in each iteration.
void FirstIteration::findCounter(LoadInst &First) {
  ScalarEvolution &SE = A.SE;
  Type *Ty = First.getType();
  if (!L.isInnermost() || accessesLike(First).front() != &First ||
      !(Ty->isIntegerTy(32) || Ty->isIntegerTy(64) ||
        (Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0)))
    return;
  const SCEV *Start = SE.getUnknown(&First), *Now = Start;
  ValueToSCEVMapTy Loaded;
  for (Instruction *Access : accessesLike(First)) {
    if (!runsAlways(*Access) || getLoadStoreType(Access) != Ty ||
        Access->isVolatile() || Access->isAtomic())
      return;
    if (isa<LoadInst>(Access))
      Loaded[Access] = Now;
    else
      Now = SCEVParameterRewriter::rewrite(SE.getSCEV(Access->getOperand(0)),
                                           SE, Loaded);
    if (!isa<SCEVConstant>(SE.getMinusSCEV(Now, Start)))
      return;
  }
  const SCEV *Step = SE.getMinusSCEV(Now, Start);
  for (auto [Load, Value] : Loaded)
    if (!Step->isZero())
      Facts.Values.setCounter(Load, {Value, Step});
}

/// After a store of a char, a string's length is loaded again. If that is under
/// a condition, \p Phi chooses between the old value and the new.
void FirstIteration::findReloaded(PHINode &Phi) {
  if (!Phi.getType()->isIntOrPtrTy() || !L.isInnermost())
    return;
  SmallSetVector<Value *, 4> Web;
  insertAll(Web, std::array<Value *, 2>{
                     &Phi, Phi.getIncomingValueForBlock(L.getLoopLatch())});
  LoadInst *Reload = nullptr;
  for (unsigned Next = 1; Next < Web.size(); ++Next) {
    auto *Join = dyn_cast<PHINode>(Web[Next]);
    if (Join && L.contains(Join) && Join->getParent() != L.getHeader()) {
      insertAll(Web, Join->incoming_values());
      continue;
    }
    auto *Load = dyn_cast<LoadInst>(Web[Next]);
    if (!Load || !is_contained(Facts.Blocks, Load->getParent()) ||
        (Reload && addressOf(*Reload) != addressOf(*Load)) ||
        !isAtFixedAddress(*Load) || isStoredTo(*Load) || !isKnownToExist(*Load))
      return;
    Reload = Load;
  }
  if (!Reload)
    return;
  Value *Initial = Phi.getIncomingValueForBlock(L.getLoopPreheader());
  for (Value *V : Web)
    Facts.Values.setCopy(cast<Instruction>(V), Initial);
  // Scalar code may have changed the phi since, if it runs between strips.
  for (Value *V : std::array<Value *, 2>{Reload, &Phi})
    Facts.Assumed.Conditions.push_back(
        {CmpInst::ICMP_EQ, A.SE.getUnknown(V), A.SE.getUnknown(Initial)});
}

void FirstIteration::visitLoad(LoadInst &Load) {
  if (!isAtFixedAddress(Load))
    return;
  const FixedLoad *Same =
      find_if(Facts.InvariantLoads, [&](const FixedLoad &Earlier) {
        return Earlier.Load->getType() == Load.getType() &&
               addressOf(*Earlier.Load) == addressOf(Load);
      });
  std::optional<FixedLoad> Early;
  if (Same == Facts.InvariantLoads.end()) {
    Early = asEarlyLoad(Load);
  } else {
    Early = {&Load, Same->Reached, Same->AwaitsScalarCode};
    if (!Facts.Values.isInvariant(&Load))
      Facts.Values.setCopy(&Load, Same->Load);
  }
  if (!Early)
    return;
  Facts.Assumed.Peels |= Early->AwaitsScalarCode;
  if (isStoredTo(Load)) {
    Facts.StateLoads.push_back(*Early);
    findCounter(Load);
    return;
  }
  Facts.Values.setInvariant(&Load);
  Facts.InvariantLoads.push_back(*Early);
  // What is loaded ahead of its condition may be no address at all.
  if (!runsAlways(Load) ||
      any_of(Stores, [&](StoreInst *S) { return mayOverlap(A, L, S, &Load); }))
    Stale.insert(&Load);
}

void FirstIteration::visit(Instruction &I) {
  if (usesStale(I))
    Stale.insert(&I);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Stores.push_back(Store);
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    visitLoad(*Load);
  } else if (auto *Phi = dyn_cast<PHINode>(&I)) {
    if (Phi->getParent() == L.getHeader())
      findReloaded(*Phi);
  } else if (!I.mayReadOrWriteMemory() && !A.Identities.addressArgument(&I) &&
             isSafeToSpeculativelyExecute(&I) &&
             all_of(I.operands(),
                    [&](Value *V) { return Facts.Values.isInvariant(V); })) {
    Facts.Values.setInvariant(&I);
  }
}

void FirstIteration::passExit(BasicBlock *Exiting) {
  Facts.Count = fewerOf(A, Facts.Count,
                        iterationsPastExit(A, L, Facts.Values, Exiting,
                                           Facts.Assumed, Facts.DataExits));
  ExitIsStale |= Stale.contains(Exiting->getTerminator());
}

void walkFirstIteration(const Analyses &A, const Loop &L, LoopFacts &Facts,
                        bool CountsExits) {
  FirstIteration Walk(A, L, Facts);
  for (BasicBlock *Block : Facts.Blocks) {
    for (Instruction &I : *Block)
      Walk.visit(I);
    if (CountsExits && L.isLoopExiting(Block))
      Walk.passExit(Block);
  }
}

} // namespace lanewise
