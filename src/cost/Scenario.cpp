#include "cost/Scenario.h"
#include "compat/Containers.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanewise {

Scenario::Scenario(const Analyses &A, const Region &R, const SCEV *Count,
                   ArrayRef<InnerCount> InnerCounts, uint64_t Wanted)
    : A(A), R(R), Wanted(static_cast<int64_t>(Wanted)) {
  if (!Count)
    return;
  // From the inside: an outer count is often a size less an inner one.
  for (auto [Of, Inner] : reverse(InnerCounts))
    if (Inner)
      solve(Inner,
            static_cast<int64_t>(A.Observed.tripsOf(Of).value_or(Wanted)));
  solve(Count, this->Wanted);
  if (std::abs(valueOf(Count).Value - this->Wanted) > (this->Wanted + 1) / 2)
    searchLeaves(Count);
  for (Sample &Chosen :
       make_second_range(Leaves)) // "begin" is as real as "end".
    Chosen.Guessed = false;
}

void Scenario::settleStrides(const Nest &N, ArrayRef<NestAccess> Accesses) {
  for (auto [Stride, Bytes] : N.UnitStrides)
    solve(Stride, smallConstant(Bytes).value());
  for (const NestAccess &X : Accesses) {
    // If one loop goes from element to element, the others go from row to row.
    if (!X.Form || none_of(X.Form->Steps, [&](const SCEV *Step) {
          return std::abs(smallConstant(Step).value_or(0)) == X.Bytes;
        }))
      continue;
    for (const SCEV *Step : X.Form->Steps)
      SCEVExprContains(Step, [&](const SCEV *Part) {
        if (const auto *Leaf = dyn_cast<SCEVUnknown>(Part)) {
          valueOf(Leaf);
          Leaves[Leaf->getValue()].IsPitch = true;
        }
        return false;
      });
  }
}

/// A leaf that occurs twice, or is narrow, can defeat solve(). But each is a
/// start, a factor or a bound, and there are few enough to try every way.
void Scenario::searchLeaves(const SCEV *Count) {
  constexpr size_t MostLeaves = 4;
  auto Numbers = filter_to_vector(make_first_range(Leaves), [](Value *Leaf) {
    return Leaf->getType()->isIntegerTy() && !Leaf->getType()->isIntegerTy(1);
  });
  // A digit in base 3 says whether a leaf is the bound, 0 or 1.
  auto CountWith = [&](unsigned Roles, int64_t Bound) {
    for (Value *Leaf : Numbers) {
      unsigned Role = std::exchange(Roles, Roles / 3) % 3;
      auto Most = static_cast<int64_t>(
          maxUIntN(std::min(Leaf->getType()->getIntegerBitWidth(), 31U)));
      Leaves[Leaf] = {Role == 0 ? std::min(Bound, Most) : Role - 1};
    }
    return valueOf(Count).Value;
  };
  auto Best = Leaves;
  int64_t LeastMiss = std::abs(valueOf(Count).Value - Wanted),
          Far = (64 * Wanted) + 1024;
  unsigned Ways = 1;
  for (size_t Left = std::min(Numbers.size(), MostLeaves); Left > 0; --Left)
    Ways *= 3;
  for (unsigned Roles = 0; Roles < Ways && LeastMiss > Wanted / 16; ++Roles) {
    if (CountWith(Roles, Far) < Wanted)
      continue;
    int64_t Bound = *partition_point(seq<int64_t>(1, Far + 1), [&](int64_t B) {
      return CountWith(Roles, B) < Wanted;
    });
    if (int64_t Miss = CountWith(Roles, Bound) - Wanted; Miss < LeastMiss) {
      LeastMiss = Miss;
      Best = Leaves;
    }
  }
  Leaves = std::move(Best);
}

Sample Scenario::guess(Type *Ty, unsigned Number) {
  if (Ty->isPointerTy())
    return {(int64_t{Number} + 1) << 36, true};
  // As a stride, a power of two would crowd the caches.
  return {Ty->getIntegerBitWidth() > 16 ? (1 << 14) + 80 : 1, true};
}

Sample Scenario::guess(const Value *V, unsigned Number) {
  constexpr unsigned FirstGlobal = 1 << 16;
  const auto *Global = isa<Constant>(V) && V->getType()->isPointerTy()
                           ? dyn_cast<GlobalValue>(getUnderlyingObject(V))
                           : nullptr;
  if (!Global || !Global->hasName())
    return guess(V->getType(), Number);
  Sample Place =
      guess(V->getType(),
            FirstGlobal + (xxh3_64bits(Global->getName()) % FirstGlobal));
  Place.Value +=
      V->getPointerOffsetFrom(Global, Global->getDataLayout()).value_or(0);
  return Place;
}

bool Scenario::isOpen(const SCEV *S) const {
  return SCEVExprContains(S, [&](const SCEV *Part) {
    if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part))
      return !Iterations.contains(Recurrence->getLoop());
    return isa<SCEVUnknown>(Part) &&
           !Leaves.contains(cast<SCEVUnknown>(Part)->getValue());
  });
}

/// The constant in "- min(constant, start)", at which a count down ends.
static std::optional<int64_t> floorIn(const SCEV *Term) {
  if (!isa<SCEVMulExpr>(Term) || !Term->operands()[0]->isAllOnesValue() ||
      !isa<SCEVSMinExpr>(Term->operands()[1]))
    return std::nullopt;
  return smallConstant(Term->operands()[1]->operands()[0]);
}

void Scenario::solveSum(const SCEVAddExpr *Sum, int64_t Wanted) {
  // One term takes up the slack: "end" in "end - begin".
  const SCEV *Free = nullptr;
  for (const SCEV *Term : Sum->operands())
    if (isOpen(Term) && !floorIn(Term) &&
        (!Free || Free->isNonConstantNegative() || isa<SCEVUMinExpr>(Free)))
      Free = Term;
  for (const SCEV *Term : Sum->operands())
    if (isa<SCEVUMinExpr>(Term) && Term->operands()[0]->isOne()) {
      --Wanted; // It is part of a division that rounds up.
    } else if (std::optional<int64_t> Floor = floorIn(Term)) {
      Wanted += *Floor;
    } else if (Term != Free) {
      // An address is never 0, but the elements between two may be none.
      if (!SCEVExprContains(Term, IsaPred<SCEVPtrToIntExpr>) ||
          SCEVExprContains(Term, IsaPred<SCEVUDivExpr>))
        solve(Term, 0);
      Wanted -= valueOf(Term).Value;
    }
  if (Free)
    solve(Free, Wanted);
}

void Scenario::solveProduct(const SCEVMulExpr *Product, int64_t Wanted) {
  // Rows times columns: a few rows, and the rest in columns.
  constexpr int64_t Rows = 7;
  for (const SCEV *Factor : Product->operands().drop_back()) {
    solve(Factor, Wanted >= 4 * Rows ? Rows : 1);
    if (int64_t Known = valueOf(Factor).Value)
      Wanted = divideCeilSigned(Wanted, Known);
  }
  solve(Product->operands().back(), Wanted);
}

void Scenario::solveQuotient(const SCEVUDivExpr *Quotient, int64_t Wanted) {
  auto SolveWith = [&](int64_t Divisor) {
    solve(Quotient->getRHS(), Divisor);
    solve(Quotient->getLHS(), Wanted * valueOf(Quotient->getRHS()).Value);
  };
  auto Before = Leaves;
  SolveWith(1);
  // A bound in fixed point cannot be small, but then neither is the step.
  if (int64_t Excess = valueOf(Quotient).Value / std::max<int64_t>(Wanted, 1);
      Excess > 1) {
    Leaves = std::move(Before);
    SolveWith(Excess);
  }
}

void Scenario::solve(const SCEV *S, int64_t Wanted) {
  if (!isOpen(S))
    return;
  if (S->getType()->isIntegerTy(1)) { // A flag, or its complement.
    const auto *Flag =
        dyn_cast<SCEVUnknown>(S->operands().empty() ? S : S->operands().back());
    if (Flag)
      Leaves[Flag->getValue()] = {Flag == S ? -1 : 0};
  } else if (const auto *Leaf = dyn_cast<SCEVUnknown>(S)) {
    Leaves[Leaf->getValue()] = {Wanted};
  } else if (const auto *Sum = dyn_cast<SCEVAddExpr>(S)) {
    solveSum(Sum, Wanted);
  } else if (const auto *Product = dyn_cast<SCEVMulExpr>(S)) {
    solveProduct(Product, Wanted);
  } else if (const auto *Quotient = dyn_cast<SCEVUDivExpr>(S)) {
    solveQuotient(Quotient, Wanted);
  } else if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S)) {
    const SCEV *Start = Recurrence->getStart();
    int64_t Step = smallConstant(Recurrence->getOperand(1)).value_or(0);
    int64_t Needed =
        isOpen(Start) || !Step ? 0 : (Wanted - valueOf(Start).Value) / Step;
    int64_t Iteration =
        Iterations
            .try_emplace(Recurrence->getLoop(), std::max<int64_t>(Needed, 0))
            .first->second;
    solve(Start, Wanted - (Iteration * Step));
  } else if (isa<SCEVSMaxExpr, SCEVUMaxExpr>(S)) {
    // The last that is still open is the largest.
    for (const SCEV *Operand : reverse(S->operands()))
      if (isOpen(Operand))
        solve(Operand, std::exchange(Wanted, 0));
  } else {
    for (const SCEV *Operand : S->operands())
      solve(Operand, Wanted);
  }
}

Sample Scenario::valueOf(const SCEV *S) {
  unsigned Bits = A.SE.getTypeSizeInBits(S->getType());
  if (const auto *Constant = dyn_cast<SCEVConstant>(S))
    return {Constant->getAPInt().sextOrTrunc(64).getSExtValue()};
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S))
    return Leaves
        .try_emplace(Leaf->getValue(), guess(Leaf->getValue(), Leaves.size()))
        .first->second;
  if (S->operands().empty() || Bits > 64)
    return guess(S->getType(), 0);

  auto Unsigned = [&](const SCEV *Operand, Sample V) {
    return V.Value & maskTrailingOnes<uint64_t>(std::min<unsigned>(
                         64, A.SE.getTypeSizeInBits(Operand->getType())));
  };
  Sample First = valueOf(S->operands()[0]);
  uint64_t Total = isa<SCEVZeroExtendExpr, SCEVUDivExpr, SCEVUMinExpr,
                       SCEVUMaxExpr, SCEVSequentialUMinExpr>(S)
                       ? Unsigned(S->operands()[0], First)
                       : First.Value;
  for (const SCEV *Operand : S->operands().drop_front()) {
    Sample Next = valueOf(Operand);
    First.Guessed |= Next.Guessed;
    auto Signed = static_cast<int64_t>(Total);
    if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S))
      Total += Unsigned(Operand, Next) * Iterations[Recurrence->getLoop()];
    else if (isa<SCEVAddExpr>(S))
      Total += Next.Value;
    else if (isa<SCEVMulExpr>(S))
      Total *= Next.Value;
    else if (isa<SCEVUDivExpr>(S))
      Total /= std::max<uint64_t>(1, Unsigned(Operand, Next));
    else if (isa<SCEVSMaxExpr, SCEVSMinExpr>(S))
      Total = isa<SCEVSMaxExpr>(S) ? std::max(Signed, Next.Value)
                                   : std::min(Signed, Next.Value);
    else
      Total = isa<SCEVUMaxExpr>(S) ? std::max(Total, Unsigned(Operand, Next))
                                   : std::min(Total, Unsigned(Operand, Next));
  }
  return {SignExtend64(Total, Bits), First.Guessed};
}

Seeds Scenario::seeds() {
  SmallSetVector<Value *, 8> Inputs;
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      for (Value *V : I.operands())
        if (auto *Def = dyn_cast<Instruction>(V);
            Def && !R.contains(Def->getParent()))
          Inputs.insert(V);
  for (Loop *Around = A.LI.getLoopFor(R.Preheader); Around;
       Around = Around->getParentLoop())
    insertAll(Inputs, make_pointer_range(Around->getHeader()->phis()));
  Seeds All;
  for (Value *V : Inputs)
    if (A.SE.isSCEVable(V->getType()))
      All.emplace_back(V, valueOf(A.SE.getSCEV(V)));
  append_range(All, Leaves);
  return All;
}

} // namespace lanewise
