#include "plan/Ranges.h"
#include "compat/Containers.h"
#include "plan/FixedPoint.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise {

/// Whether \p Arm takes one extended value from another that \p Test, if it is
/// \p Outcome, shows to be no smaller.
static bool subtractsTheSmaller(const Plan &P, const Node &Arm,
                                const Node &Test, bool Outcome) {
  if (!Arm.is(Instruction::Sub) || !Test.is(Instruction::ICmp))
    return false;
  CmpInst::Predicate Holds =
      Outcome ? Test.What.Predicate
              : CmpInst::getInversePredicate(Test.What.Predicate);
  bool Falls = ICmpInst::isGT(Holds) || ICmpInst::isGE(Holds);
  auto Extends = [&](NodeId Wide, NodeId Compared) {
    return P[Wide].is(ICmpInst::isSigned(Holds) ? Instruction::SExt
                                                : Instruction::ZExt) &&
           (Wide == Compared || P[Wide].Operands[0] == Compared);
  };
  return !ICmpInst::isEquality(Holds) &&
         Extends(Arm.Operands[0], Test.Operands[!Falls]) &&
         Extends(Arm.Operands[1], Test.Operands[Falls]);
}

static ConstantRange ofComparison(CmpInst::Predicate Holds,
                                  const ConstantRange &X,
                                  const ConstantRange &Y) {
  bool Always = X.icmp(Holds, Y),
       Never = X.icmp(CmpInst::getInversePredicate(Holds), Y);
  return Always == Never ? ConstantRange::getFull(1) : APInt(1, Always);
}

static ConstantRange ofDotProduct(ArrayRef<ConstantRange> Operands) {
  unsigned Bits = 2 * Operands[0].getBitWidth();
  ConstantRange Sum(APInt::getZero(Bits));
  for (size_t Index = 0; Index < Operands.size(); Index += 2) {
    const ConstantRange &X = Operands[Index];
    Sum = Sum.add((Bits == 16 ? X.zeroExtend(Bits) : X.signExtend(Bits))
                      .multiply(Operands[Index + 1].signExtend(Bits)));
  }
  APInt Most(Bits, MostByteGain * UINT8_MAX);
  return Bits == 16
             ? Sum.intersectWith({-Most, Most + 1}, ConstantRange::Signed)
             : Sum;
}

static ConstantRange ofScaled(const Scaled &What, const ConstantRange &X,
                              const ConstantRange &Y) {
  unsigned Bits = X.getBitWidth(), Wide = 4 * Bits;
  auto Extended = [&](const ConstantRange &Some) {
    return What.IsSigned ? Some.signExtend(Wide) : Some.zeroExtend(Wide);
  };
  return Extended(X)
      .binaryOp(What.Combine, Extended(Y))
      .add(APInt(Wide, What.bias(Bits)))
      .ashr(APInt(Wide, What.shift(Bits)))
      .truncate(Bits);
}

/// What the constant table holds that \p Load reads an element of.
static ConstantRange ofTable(const Node &Load) {
  constexpr unsigned MostEntries = 1024;
  unsigned Bits = Load.Ty->getIntegerBitWidth();
  ConstantRange Any = ConstantRange::getFull(Bits);
  const Value *Array = nullptr;
  for (Origin Read : Load.origins()) {
    const Value *Address = getLoadStorePointerOperand(Read.Access);
    if (!Address || getLoadStoreAlignment(Read.Access).value() * 8 < Bits ||
        (Array && Array != getUnderlyingObject(Address)))
      return Any;
    Array = getUnderlyingObject(Address);
  }
  const auto *Table = dyn_cast_if_present<GlobalVariable>(Array);
  const auto *Entries =
      Table && Table->isConstant() && Table->hasDefinitiveInitializer() &&
              Table->getAlign().valueOrOne().value() * 8 >= Bits
          ? dyn_cast<ConstantDataArray>(Table->getInitializer())
          : nullptr;
  if (!Entries || Entries->getElementType() != Load.Ty ||
      Entries->getNumElements() > MostEntries)
    return Any;
  APInt Least = Entries->getElementAsAPInt(0), Most = Least;
  for (uint64_t Index : seq(Entries->getNumElements())) {
    Least = APIntOps::smin(Least, Entries->getElementAsAPInt(Index));
    Most = APIntOps::smax(Most, Entries->getElementAsAPInt(Index));
  }
  return ConstantRange::getNonEmpty(Least, Most + 1);
}

static ConstantRange ofLoad(const Node &Load) {
  const std::optional<Assumption> &Said = Load.access().Assumed;
  return Said && Said->At == Load.Form && Load.origins().size() == 1 &&
                 Said->Values.getBitWidth() == Load.Ty->getIntegerBitWidth()
             ? Said->Values
             : ofTable(Load);
}

ConstantRange Ranges::derive(NodeId Id) {
  const Node &N = P[Id];
  unsigned Bits = N.Ty->getIntegerBitWidth();
  if (const Carry *C = FollowsCarries ? P.carryOf(Id) : nullptr;
      C && C->Kind == Carry::Role::Previous && C->Initial != NoNode)
    return of(C->Initial).unionWith(of(C->Next));
  if (N.Kind == Op::Input) {
    const DataLayout &DL = P.Where->Preheader->getDataLayout();
    unsigned Significant = ComputeMaxSignificantBits(N.Source, DL);
    return ConstantRange::fromKnownBits(computeKnownBits(N.Source, DL), false)
        .intersectWith(ConstantRange::getFull(Significant).sextOrTrunc(Bits));
  }
  if (N.is(Instruction::Select)) {
    auto OfArm = [&](NodeId Arm, bool Outcome) {
      return subtractsTheSmaller(P, P[Arm], P[N.Operands[0]], Outcome)
                 ? of(Arm).smax(APInt::getZero(Bits))
                 : of(Arm);
    };
    if (ConstantRange Test = of(N.Operands[0]); Test.isSingleElement())
      return of(N.Operands[Test.getLower().isOne() ? 1 : 2]);
    return OfArm(N.Operands[1], true).unionWith(OfArm(N.Operands[2], false));
  }
  if (N.Kind == Op::Relayout) {
    ConstantRange Any = ConstantRange::getEmpty(Bits);
    for (NodeId Member : N.Operands)
      Any = Any.unionWith(of(Member));
    return Any;
  }
  if (N.Kind == Op::Load)
    return ofLoad(N);
  if (N.Kind != Op::Compute || !P[N.Operands[0]].Ty->isIntegerTy())
    return ConstantRange::getFull(Bits);
  SmallVector<ConstantRange, 2> Operands;
  for (NodeId Operand : N.Operands)
    if (P[Operand].Ty->isIntegerTy())
      Operands.push_back(of(Operand));
  if (N.is(Instruction::ICmp))
    return ofComparison(N.What.Predicate, Operands[0], Operands[1]);
  if (N.is(DotProduct))
    return ofDotProduct(Operands);
  if (const Scaled *Which = Scaled::of(N))
    return ofScaled(*Which, Operands[0], Operands[1]);
  // Too long a shift is poison, which in a lane past an exit is any value.
  if (Instruction::isShift(N.What.Opcode) &&
      Operands[1].getUnsignedMax().uge(Bits))
    return ConstantRange::getFull(Bits);
  if (N.is(Instruction::Mul) && N.Operands[0] == N.Operands[1])
    return Operands[0].abs().multiply(Operands[0].abs());
  if (Instruction::isBinaryOp(N.What.Opcode))
    return Operands[0].binaryOp(
        static_cast<Instruction::BinaryOps>(N.What.Opcode), Operands[1]);
  if (Instruction::isCast(N.What.Opcode))
    return Operands[0].castOp(static_cast<Instruction::CastOps>(N.What.Opcode),
                              Bits);
  if (ConstantRange::isIntrinsicSupported(N.What.Intrinsic))
    return ConstantRange::intrinsic(N.What.Intrinsic, Operands);
  return ConstantRange::getFull(Bits);
}

ConstantRange Ranges::of(NodeId Id) {
  if (auto Found = Known.find(Id); Found != Known.end())
    return Found->second;
  const auto *Given = std::get_if<ConstantRange>(&P[Id].Own);
  ConstantRange Range = Given ? *Given : derive(Id);
  Known.insert({Id, Range});
  return Range;
}

static bool makesNoPoison(const Plan &P, const Node &N) {
  if (N.Kind == Op::Input)
    return isGuaranteedNotToBeUndefOrPoison(N.Source);
  // What scalar code does not read is in no range either.
  if (N.Kind == Op::Load)
    return N.Mask == NoNode && (!N.Ty->isIntegerTy() || ofLoad(N).isFullSet());
  if (N.Kind != Op::Compute)
    return N.Kind == Op::Induction;
  if (Instruction::isShift(N.What.Opcode)) {
    const APInt *Amount = P.constantOf(N.Operands[1]);
    return Amount && Amount->ult(Amount->getBitWidth());
  }
  return Instruction::isBitwiseLogicOp(N.What.Opcode) ||
         is_contained<unsigned>({Instruction::Add, Instruction::Sub,
                                 Instruction::Mul, Instruction::ZExt,
                                 Instruction::SExt, Instruction::Trunc,
                                 Instruction::ICmp, Instruction::Select},
                                N.What.Opcode) ||
         is_contained({Intrinsic::smin, Intrinsic::smax, Intrinsic::umin,
                       Intrinsic::umax},
                      N.What.Intrinsic);
}

static bool mayBePoison(const Plan &P, NodeId Id) {
  SmallSetVector<NodeId, 16> Sources;
  Sources.insert(Id);
  for (unsigned Next = 0; Next < Sources.size(); ++Next) {
    const Node &N = P[Sources[Next]];
    if (!makesNoPoison(P, N))
      return true;
    if (N.Kind == Op::Compute)
      insertAll(Sources, N.Operands);
  }
  return false;
}

NodeId confineToRange(Plan &P, NodeId Id) {
  if (!mayBePoison(P, Id))
    return Id;
  Node N = P[Id];
  if (N.is(Instruction::ZExt) || N.is(Instruction::SExt))
    return P.compute(N.What, N.Ty, confineToRange(P, N.Operands[0]));
  ConstantRange Range = Ranges(P).of(Id);
  NodeId Frozen = P.compute({Instruction::Freeze}, N.Ty, Id);
  if (Range.isFullSet())
    return Frozen;
  auto Apply = [&](Operation What, NodeId Left, const APInt &Right) {
    return P.compute(What, N.Ty,
                     {Left, P.input(ConstantInt::get(N.Ty, Right))});
  };
  const APInt &Low = Range.getLower();
  Operation Least{.Opcode = Instruction::Call, .Intrinsic = Intrinsic::umin};
  if (Low.isZero())
    return Apply(Least, Frozen, Range.getUpper() - 1);
  NodeId Above = Apply(Least, Apply({Instruction::Sub}, Frozen, Low),
                       Range.getUpper() - 1 - Low);
  return Apply({Instruction::Add}, Above, Low);
}

} // namespace lanewise
