#include "strategy/memory/SlowIndex.h"
#include "plan/Premises.h"
#include "plan/Subscript.h"

using namespace llvm;

namespace lanewise {

/// With positions and offsets below this, no index leaves 31 bits.
constexpr unsigned PositionBits = 28;
constexpr unsigned LongestStride = 4, LongestShift = 8;

namespace {

/// Finds an index to be (Position >> Shift) * Stride + an offset.
class Matcher {
public:
  Matcher(const Analyses &A, const Plan &P) : A(A), P(P) {}

  bool match(NodeId Id);

  MemoryUse::Repeating Way{{}, 0, 1};
  SmallVector<Condition, 2> Needed;

private:
  bool isSmall(const SCEV *S) {
    return require(A, Needed,
                   {CmpInst::ICMP_ULT,
                    A.SE.getNoopOrSignExtend(S, A.indexType()),
                    A.constant(1 << PositionBits)});
  }
  bool matchInduction(const Affine &Form);
  bool dropLowBits(unsigned Bits);
  bool scale(const APInt &Factor);

  const Analyses &A;
  const Plan &P;
  bool HasOffset = false;
};

} // namespace

bool Matcher::matchInduction(const Affine &Form) {
  Way.Position = Form;
  const SCEV *Start = A.SE.getNoopOrSignExtend(Form.Start, A.indexType()),
             *Trips = A.SE.getMinusSCEV(P.Count, A.constant(1));
  const SCEV *Step = A.SE.getNoopOrSignExtend(Form.Step, A.indexType());
  return (smallConstant(Step) == -1 || isSmall(Step)) && isSmall(Start) &&
         isSmall(Trips) &&
         isSmall(A.SE.getAddExpr(Start, A.SE.getMulExpr(Trips, Step)));
}

bool Matcher::dropLowBits(unsigned Bits) {
  Way.Shift += Bits;
  return Bits == 0 || (Way.Stride == 1 && !HasOffset);
}

bool Matcher::scale(const APInt &Factor) {
  // An index in bytes may go by words. The shift has made room for that.
  uint64_t Most = Way.Shift ? sizeof(uint64_t) : LongestStride;
  Way.Stride *= Factor.getLimitedValue(2 * Most);
  return Factor.isOne() || (Way.Stride > 0 && Way.Stride <= Most && !HasOffset);
}

bool Matcher::match(NodeId Id) {
  const Node &N = P[Id];
  if (!N.Ty->isIntegerTy(32) && !N.Ty->isIntegerTy(64))
    return false;
  if (N.Kind == Op::Induction)
    return matchInduction(N.Form);
  if (N.Kind != Op::Compute)
    return false;
  if (Instruction::isCast(N.What.Opcode))
    return match(N.Operands[0]);
  if (N.is(Instruction::Add)) {
    bool First = P[N.Operands[0]].Uniform;
    const SCEV *Offset = expressionOf(A, P, N.Operands[!First]);
    return Offset && match(N.Operands[First]) &&
           !std::exchange(HasOffset, true) && isSmall(Offset);
  }
  const APInt *Fixed = P.constantOf(N.Operands.back());
  if (!Fixed || !Instruction::isBinaryOp(N.What.Opcode) ||
      !match(N.Operands[0]))
    return false;
  auto Power = [&](uint64_t Bits) { return APInt(64, uint64_t{1} << Bits); };
  unsigned Amount = Fixed->getLimitedValue(LongestShift + 1),
           Zeros = std::min(Fixed->countr_zero(), LongestShift),
           Ones = std::min(Fixed->countr_one(), LongestShift);
  switch (N.What.Opcode) {
  case Instruction::LShr:
  case Instruction::AShr:
    return dropLowBits(Amount);
  case Instruction::Shl:
    return scale(Power(Amount));
  case Instruction::Mul:
    return scale(*Fixed);
  case Instruction::And: // x & ~1, or what is left of a 32-bit counter.
    if (Fixed->lshr(Zeros).countr_one() + Zeros + Way.Shift <
            PositionBits + Log2_32_Ceil(Way.Stride) ||
        HasOffset)
      return false;
    return Way.Stride % (1U << Zeros) == 0 ||
           (dropLowBits(Zeros) && scale(Power(Zeros)));
  case Instruction::Or: // x | 1, or an addition.
    return (Fixed->ult(1U << countr_zero(Way.Stride)) ||
            (Fixed->isMask() && dropLowBits(Ones) && scale(Power(Ones)))) &&
           !std::exchange(HasOffset, true);
  default:
    return false;
  }
}

std::optional<SlowIndex> SlowIndex::of(const Analyses &A, const Plan &P,
                                       NodeId Access) {
  const Node &N = P[Access];
  if (!P.Where->TheLoop || P.Nested || P.Rolled > 1 || !P.IsCounted ||
      P.Turns.Piece || !N.isIndexed() || N.Members > 1 || N.Serial)
    return std::nullopt;
  std::optional<Subscript> Own = soleSubscript(P, Access);
  Matcher Index(A, P);
  if (!Own || !Index.match(Own->Index) || Index.Way.Shift == 0 ||
      Index.Way.Shift > LongestShift || Own->Bytes <= 0)
    return std::nullopt;
  return SlowIndex{Index.Way.Position, Index.Way.Shift,
                   Index.Way.Stride * Own->Bytes, Index.Needed};
}

std::optional<MemoryUse::Repeating>
SlowIndex::asRepeating(const Analyses &A, int64_t ElementBytes) const {
  // With a stride, the elements in between are read too.
  if (std::abs(smallConstant(Position.Step).value_or(0)) != 1 ||
      Bytes % ElementBytes ||
      Bytes / ElementBytes > (A.checksReads() ? 1 : LongestStride))
    return std::nullopt;
  return MemoryUse::Repeating{Position, Shift,
                              static_cast<unsigned>(Bytes / ElementBytes)};
}

void SlowIndex::addConditions(const Analyses &A, Plan &P) const {
  for (const Condition &Each : Needed)
    require(A, P.Conditions, Each);
}

} // namespace lanewise
