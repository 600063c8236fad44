#include "cost/Facts.h"
#include "target/Scalable.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

static unsigned bitsOf(const Value *V) {
  return V->getType()->isPointerTy() ? 64 : V->getType()->getIntegerBitWidth();
}

static APInt asInteger(const Value *V, int64_t Number) {
  return APInt(64, Number, /*isSigned=*/true).trunc(bitsOf(V));
}

const Value *throughReloads(const Value *V) {
  const auto *Join = dyn_cast<PHINode>(V);
  if (!Join || Join->getNumIncomingValues() != 2)
    return V;
  bool ReloadsFirst = isa<LoadInst>(Join->getIncomingValue(0));
  const auto *Reload =
      dyn_cast<LoadInst>(Join->getIncomingValue(!ReloadsFirst));
  const auto *Kept = dyn_cast<PHINode>(Join->getIncomingValue(ReloadsFirst));
  if (!Reload || !Kept || !is_contained(Kept->incoming_values(), Join))
    return V;
  const BasicBlock *Side = Reload->getParent();
  const auto *Field = dyn_cast<Instruction>(Reload->getPointerOperand());
  bool FollowsStore = any_of(make_range(Side->begin(), Reload->getIterator()),
                             IsaPred<StoreInst>);
  return FollowsStore && !(Field && Field->getParent() == Side) ? Kept : V;
}

/// If \p V is a phi of copies of one sum, as LLVM's PRE leaves them, that sum.
static const Value *throughCopies(const Value *V) {
  const auto *Phi = dyn_cast<PHINode>(V);
  const auto *First =
      Phi ? dyn_cast<BinaryOperator>(Phi->getIncomingValue(0)) : nullptr;
  auto IsCopy = [&](const Value *Other) {
    return isa<Instruction>(Other) &&
           First->isIdenticalToWhenDefined(cast<Instruction>(Other));
  };
  return First && all_of(Phi->incoming_values(), IsCopy) ? First : V;
}

/// X + Y * Scale. Of two loops' steps, the inner one's is kept.
static Fact addScaled(Fact X, Fact Y, uint64_t Scale) {
  if (Y.In && Y.In != X.In && (!X.In || X.In->contains(Y.In))) {
    X.Step = 0;
    X.In = Y.In;
  }
  auto Add = [&](int64_t &To, int64_t More) {
    To = static_cast<int64_t>(To + (More * Scale));
  };
  Add(X.Value, Y.Value);
  Add(X.Step, Y.In == X.In ? Y.Step : 0);
  for (auto [To, More] : zip(X.Drift, Y.Drift))
    Add(To, More);
  X.Guessed |= Y.Guessed;
  return X;
}

Facts::Facts(const Seeds &Given,
             std::function<bool(const Instruction *)> Varies)
    : Varies(std::move(Varies)), Guesses(Given.size() + 64) {
  for (const auto &[V, Chosen] : Given)
    if (V) {
      Table[V] = Fact{Chosen.Value, Chosen.Guessed};
      this->Given.insert(V);
      if (Chosen.IsPitch)
        Pitches.insert(V);
    }
}

std::optional<Fact> Facts::of(const Value *V) {
  constexpr unsigned DeepestChain = 48;
  if (!V->getType()->isIntOrPtrTy() || bitsOf(V) > 64)
    return std::nullopt;
  if (const auto *Constant = dyn_cast<ConstantInt>(V))
    return Fact{Constant->getSExtValue()};
  if (auto Known = Table.find(V); Known != Table.end())
    return Known->second;
  const auto *I = dyn_cast<Instruction>(V);
  SaveAndRestore Deeper(Depth, Depth + 1);
  std::optional<Fact> Result =
      I && Depth < DeepestChain ? derive(*I) : std::nullopt;
  // LLVM's passes add counters to the loops around. Those are at their start.
  BinaryOperator *Next = nullptr;
  if (Value *Start = nullptr, *Step = nullptr;
      !Result && isa<PHINode>(V) && !Varies(I) && Depth < DeepestChain &&
      matchSimpleRecurrence(cast<PHINode>(V), Next, Start, Step))
    Result = of(Start);
  if (Result) {
    Result->Value = SignExtend64(Result->Value, bitsOf(V));
  } else if (!I || !Varies(I)) {
    Sample Guess = Scenario::guess(V, Guesses++);
    Result = {SignExtend64(Guess.Value, bitsOf(V)), true};
    if (V->getType()->isIntegerTy() && bitsOf(V) > 1)
      MadeUp.push_back(V);
  }
  return Table[V] = Result;
}

bool Facts::isPitch(const Value *V, unsigned Levels) const {
  return Pitches.contains(V) ||
         (Levels > 0 &&
          isa<CastInst, FreezeInst, BinaryOperator, MinMaxIntrinsic>(V) &&
          any_of(cast<User>(V)->operands(),
                 [&](const Value *In) { return isPitch(In, Levels - 1); }));
}

std::optional<Fact> Facts::deriveAddress(const GetElementPtrInst &Address) {
  std::optional<Fact> Total = of(Address.getPointerOperand());
  for (auto Level = gep_type_begin(Address);
       Total && Level != gep_type_end(Address); ++Level) {
    std::optional<Fact> Index = of(Level.getOperand());
    const DataLayout &DL = Address.getDataLayout();
    if (!Index)
      return std::nullopt;
    if (StructType *Record = Level.getStructTypeOrNull())
      Total->Value += static_cast<int64_t>(DL.getStructLayout(Record)
                                               ->getElementOffset(Index->Value)
                                               .getKnownMinValue());
    else
      Total =
          addScaled(*Total, *Index,
                    Level.getSequentialElementStride(DL).getKnownMinValue());
  }
  return Total;
}

std::optional<Fact> Facts::deriveChoice(const Instruction &I) {
  std::optional<Fact> Test = of(I.getOperand(0));
  const Value *Left = nullptr, *Right = nullptr;
  // One known side can decide an "and" or an "or", whatever the other is.
  for (bool Decisive : {false, true})
    if (Decisive ? match(&I, m_LogicalOr(m_Value(Left), m_Value(Right)))
                 : match(&I, m_LogicalAnd(m_Value(Left), m_Value(Right)))) {
      std::optional<Fact> X = of(Left), Y = of(Right);
      for (const std::optional<Fact> &Side : {X, Y})
        if (Side && !Side->Guessed && (Side->Value != 0) == Decisive)
          return Side;
      if (!X || !Y)
        return std::nullopt;
      return Fact{Decisive ? X->Value | Y->Value : X->Value & Y->Value,
                  X->Guessed || Y->Guessed};
    }
  // An access whose mask is empty goes to the stack instead.
  if (!Test && isa<AllocaInst>(I.getOperand(2)))
    return of(I.getOperand(1));
  std::optional<Fact> Chosen =
      Test ? of(I.getOperand(Test->Value ? 1 : 2)) : std::nullopt;
  if (Chosen)
    Chosen->Guessed |= Test->Guessed;
  return Chosen;
}

std::optional<Fact> Facts::deriveBinary(const Instruction &I) {
  constexpr uint64_t WidestElement = 16;
  std::optional<Fact> X = of(I.getOperand(0)), Y = of(I.getOperand(1));
  // A bound that is unknown, or made up, is far away.
  if (match(&I, m_UMin(m_Value(), m_Value())) &&
      (X && !X->Guessed) != (Y && !Y->Guessed))
    return X && !X->Guessed ? X : Y;
  if (!X || !Y)
    return std::nullopt;
  Fact Zero{0, X->Guessed || Y->Guessed};
  if (match(&I, m_AddLike(m_Value(), m_Value())) ||
      I.getOpcode() == Instruction::Sub)
    return addScaled(*X, *Y, I.getOpcode() == Instruction::Sub ? -1 : 1);
  if (match(&I, m_Not(m_Value())))
    return addScaled(*Y, *X, -1);
  if (I.getOpcode() == Instruction::Mul && !(X->Step && Y->Step))
    return X->Step || (!Y->Step && Y->Drift == Zero.Drift)
               ? addScaled(Zero, *X, Y->Value)
               : addScaled(Zero, *Y, X->Value);
  if (I.getOpcode() == Instruction::Shl && !Y->Step)
    return addScaled(Zero, *X, uint64_t{1} << (Y->Value & 63));
  if (X->Step || Y->Step)
    return std::nullopt;

  APInt Left = asInteger(I.getOperand(0), X->Value),
        Right = asInteger(I.getOperand(1), Y->Value);
  auto Gives = [&](const APInt &Number) {
    return Fact{Number.getSExtValue(), Zero.Guessed};
  };
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return Fact{ICmpInst::compare(Left, Right, Compare->getPredicate()),
                Zero.Guessed &&
                    !(Compare->isEquality() && Right.ule(WidestElement) &&
                      isPitch(I.getOperand(0)))};

  if (const auto *Extremum = dyn_cast<MinMaxIntrinsic>(&I))
    return ICmpInst::compare(Left, Right, Extremum->getPredicate()) ? X : Y;
  if (match(&I, m_Intrinsic<Intrinsic::usub_sat>()))
    return Gives(Left.usub_sat(Right));
  if (match(&I,
            m_FShl(m_Specific(I.getOperand(1)), m_Value(), m_ConstantInt())))
    return Gives(Left.rotl(cast<ConstantInt>(I.getOperand(2))->getValue()));
  if (I.isIntDivRem() && Right.isZero())
    return std::nullopt;
  switch (I.getOpcode()) {
  case Instruction::And:
    return Gives(Left & Right);
  case Instruction::Or:
    return Gives(Left | Right);
  case Instruction::Xor:
    return Gives(Left ^ Right);
  case Instruction::LShr:
    return Gives(Left.lshr(Right));
  case Instruction::AShr:
    return Gives(Left.ashr(Right));
  case Instruction::UDiv:
    return Gives(Left.udiv(Right));
  case Instruction::SDiv:
    return Gives(Left.sdiv(Right));
  case Instruction::URem:
    return Gives(Left.urem(Right));
  case Instruction::SRem:
    return Gives(Left.srem(Right));
  default:
    return std::nullopt;
  }
}

std::optional<Fact> Facts::derive(const Instruction &I) {
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return deriveAddress(*Address);
  if (const Value *Sum = throughCopies(&I); Sum != &I)
    return of(Sum);
  if (match(&I, m_VScale()))
    return Fact{expectedVScale(*I.getFunction())};
  if (isa<SelectInst>(I) || match(&I, m_LogicalOp()))
    return deriveChoice(I);
  if (isa<CastInst, FreezeInst>(I) ||
      (isa<PHINode>(I) && I.getNumOperands() == 1)) {
    std::optional<Fact> Same = of(I.getOperand(0));
    if (Same && isa<ZExtInst>(I))
      Same->Value = static_cast<int64_t>(
          asInteger(I.getOperand(0), Same->Value).getZExtValue());
    return Same;
  }
  if (isa<BinaryOperator, ICmpInst>(I) ||
      (isa<IntrinsicInst>(I) && cast<CallBase>(I).arg_size() >= 2))
    return deriveBinary(I);
  return std::nullopt;
}

std::optional<int64_t> Facts::stepOf(const PHINode *Phi, const Value *Next) {
  uint64_t Step = 0;
  // Each link adds something fixed.
  for (unsigned Links = 0; throughReloads(Next) != Phi; ++Links) {
    const auto *Link = dyn_cast<Instruction>(throughCopies(Next));
    if (!Link || Links == 16 ||
        !(isa<GetElementPtrInst>(Link) ||
          match(Link, m_AddLike(m_Value(), m_Value())) ||
          Link->getOpcode() == Instruction::Sub) ||
        Link->getNumOperands() != 2)
      return std::nullopt;
    unsigned Fixed =
        !Link->isCommutative() ||
        (!isa<Constant>(Link->getOperand(0)) && Link->getOperand(1) != Phi);
    const auto *Added = dyn_cast<Instruction>(Link->getOperand(Fixed));
    if (Added && Added->getParent() == Link->getParent())
      return std::nullopt;
    std::optional<Fact> Amount = of(Link->getOperand(Fixed));
    if (!Amount)
      return std::nullopt;
    uint64_t Scale = Link->getOpcode() == Instruction::Sub ? -1 : 1;
    if (const auto *Address = dyn_cast<GetElementPtrInst>(Link))
      Scale = Link->getDataLayout()
                  .getTypeAllocSize(Address->getSourceElementType())
                  .getKnownMinValue();
    Step += Amount->Value * Scale;
    Next = Link->getOperand(1 - Fixed);
  }
  return static_cast<int64_t>(Step);
}

std::optional<uint64_t> Facts::firstTime(const Value *Test, bool Wanted,
                                         bool AllowGuesses) {
  constexpr uint64_t Never = uint64_t{1} << 30;
  const Value *Left = nullptr, *Right = nullptr;
  if (Wanted ? match(Test, m_LogicalOr(m_Value(Left), m_Value(Right)))
             : match(Test, m_LogicalAnd(m_Value(Left), m_Value(Right)))) {
    std::optional<uint64_t> X = firstTime(Left, Wanted, AllowGuesses),
                            Y = firstTime(Right, Wanted, AllowGuesses);
    return X && (!Y || *X < *Y) ? X : Y;
  }
  // An SVE loop goes on while the first lane of its next mask is active.
  CmpPredicate Asked = ICmpInst::ICMP_ULT;
  if (!match(Test, m_ICmp(Asked, m_Value(Left), m_Value(Right))) &&
      !match(Test, m_ExtractElt(m_Intrinsic<Intrinsic::get_active_lane_mask>(
                                    m_Value(Left), m_Value(Right)),
                                m_Zero())))
    return std::nullopt;
  std::optional<Fact> X = of(Left), Y = of(Right);
  // The count of an unrolled loop's prologue may be tested as (a ^ i) == c.
  if (const Value *Key = nullptr, *Counter = nullptr;
      !X && Y && ICmpInst::isEquality(Asked) &&
      match(Left, m_Xor(m_Value(Key), m_Value(Counter)))) {
    std::optional<Fact> Fixed = of(Key);
    X = of(Counter);
    if (Fixed && Fixed->Step)
      std::swap(Fixed, X);
    if (!Fixed || Fixed->Step || Y->Step)
      return std::nullopt;
    Y = Fact{Y->Value ^ Fixed->Value, Y->Guessed || Fixed->Guessed};
  }
  if (!X || !Y)
    return std::nullopt;
  Fact Gap = addScaled(*X, *Y, -1);
  ICmpInst::Predicate Holds = Asked;
  if (!Wanted)
    Holds = ICmpInst::getInversePredicate(Holds);
  if (Gap.Step == 0 || (Gap.Guessed && !AllowGuesses) ||
      Holds == ICmpInst::ICMP_NE)
    return std::nullopt;
  if (Holds == ICmpInst::ICMP_EQ) {
    Holds = Gap.Step > 0 ? ICmpInst::ICMP_SGE : ICmpInst::ICMP_SLE;
    // A narrow counter may go round before it meets its end.
    if (unsigned Bits = bitsOf(Left); Bits <= 16 && !Gap.Guessed) {
      int64_t Sign = Gap.Step > 0 ? -1 : 1;
      Gap.Value = Sign * (Sign * Gap.Value & ((1 << Bits) - 1));
    }
  }
  auto HoldsAt = [&](uint64_t Iteration) {
    int64_t Distance = Gap.at(Iteration);
    return ICmpInst::compare(APInt(64, Distance, true), APInt(64, 0),
                             ICmpInst::getSignedPredicate(Holds));
  };
  if (!HoldsAt(Never))
    return std::nullopt;
  return *partition_point(seq(Never + 1), std::not_fn(HoldsAt));
}

void Facts::forget(const Loop &L) {
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (!Given.contains(&I))
        Table.erase(&I);
}

void Facts::leave(const Loop *L, uint64_t Iteration) {
  for (auto &[V, Known] : Table)
    if (Known && Known->In == L)
      Known = Fact{.Value = SignExtend64(Known->at(Iteration), bitsOf(V)),
                   .Guessed = Known->Guessed,
                   .Drift = Known->Drift};
}

void Facts::leaveSampled(const Loop &L, uint64_t Ahead) {
  for (std::optional<Fact> &Known : make_second_range(Table))
    if (Known)
      Known->Value = static_cast<int64_t>(
          Known->Value + (std::exchange(Known->driftIn(L), 0) * Ahead));
}

} // namespace lanewise
