#include "legal/IndexBounds.h"
#include "plan/Premises.h"
#include "plan/Ranges.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Bounds on signed values, in 64 bits. Each is within 32, so that no sum or
/// product of a few can overflow.
class Bounder {
public:
  Bounder(const Analyses &A, const Plan &P, SmallVectorImpl<Condition> &Assumed)
      : A(A), SE(A.SE), P(P), Range(P), Assumed(Assumed) {}

  std::optional<Interval> ofAddress(NodeId Id);
  std::optional<Interval> ofWalk(const SCEV *Start, const SCEV *Step);

private:
  std::optional<Interval> of(NodeId Id, unsigned Depth = 0);
  std::optional<Interval> ofOperation(const Node &N, unsigned Depth);
  std::optional<Interval> ofClamp(const Node &N, unsigned Depth);
  /// \p Some, provided that it stays within 32 bits.
  std::optional<Interval> small(std::optional<Interval> Some);
  bool isNonNegative(const Interval &Some) {
    return require(A, Assumed, {CmpInst::ICMP_SGE, Some.Low, A.constant(0)});
  }
  const SCEV *wide(const SCEV *S) const {
    return SE.getNoopOrSignExtend(S, A.indexType());
  }
  Interval plus(const Interval &X, const Interval &Y) const {
    return {SE.getAddExpr(X.Low, Y.Low), SE.getAddExpr(X.High, Y.High)};
  }
  Interval times(const Interval &X, int64_t Factor) const {
    const SCEV *Low = SE.getMulExpr(X.Low, A.constant(Factor)),
               *High = SE.getMulExpr(X.High, A.constant(Factor));
    return Factor < 0 ? Interval{High, Low} : Interval{Low, High};
  }

  const Analyses &A;
  ScalarEvolution &SE;
  const Plan &P;
  Ranges Range;
  SmallVectorImpl<Condition> &Assumed;
};

} // namespace

std::optional<Interval> Bounder::small(std::optional<Interval> Some) {
  if (Some &&
      require(A, Assumed,
              {CmpInst::ICMP_SGE, Some->Low, A.constant(INT32_MIN)}) &&
      require(A, Assumed,
              {CmpInst::ICMP_SLE, Some->High, A.constant(INT32_MAX)}))
    return Some;
  return std::nullopt;
}

/// It is as far from \p Start as 62 bits at most.
std::optional<Interval> Bounder::ofWalk(const SCEV *Start, const SCEV *Step) {
  if (!small(Interval{Step, Step}) ||
      !require(A, Assumed, {CmpInst::ICMP_ULE, P.Count, A.constant(INT32_MAX)}))
    return std::nullopt;
  const SCEV *Zero = A.constant(0),
             *Travel =
                 SE.getMulExpr(Step, SE.getMinusSCEV(P.Count, A.constant(1)));
  if (std::optional<int64_t> Known = smallConstant(Step))
    return plus({Start, Start},
                *Known < 0 ? Interval{Travel, Zero} : Interval{Zero, Travel});
  return plus({Start, Start},
              {SE.getSMinExpr(Travel, Zero), SE.getSMaxExpr(Travel, Zero)});
}

/// Each side needs only one of the operands.
std::optional<Interval> Bounder::ofClamp(const Node &N, unsigned Depth) {
  Interval Any{A.constant(INT32_MIN), A.constant(INT32_MAX)};
  if (!N.Ty->isIntegerTy(32))
    return std::nullopt;
  Interval X = of(N.Operands[0], Depth + 1).value_or(Any),
           Y = of(N.Operands[1], Depth + 1).value_or(Any);
  if (N.What.Intrinsic == Intrinsic::smin)
    return Interval{SE.getSMinExpr(X.Low, Y.Low),
                    SE.getSMinExpr(X.High, Y.High)};
  return Interval{SE.getSMaxExpr(X.Low, Y.Low), SE.getSMaxExpr(X.High, Y.High)};
}

std::optional<Interval> Bounder::ofOperation(const Node &N, unsigned Depth) {
  if (is_contained({Intrinsic::smin, Intrinsic::smax}, N.What.Intrinsic))
    return ofClamp(N, Depth);
  if (!P[N.Operands[0]].Ty->isIntegerTy())
    return std::nullopt;
  std::optional<Interval> X = of(N.Operands[0], Depth + 1);
  const APInt *Fixed = P.constantOf(N.Operands.back());
  if (!X || N.is(Instruction::SExt))
    return X;
  if (N.is(Instruction::ZExt))
    return isNonNegative(*X) ? X : std::nullopt;
  if (N.Ty->getIntegerBitWidth() < 32)
    return std::nullopt;
  if (N.is(Instruction::Add) || N.is(Instruction::Sub)) {
    std::optional<Interval> Y = of(N.Operands[1], Depth + 1);
    return Y ? small(plus(*X, times(*Y, N.is(Instruction::Add) ? 1 : -1)))
             : std::nullopt;
  }
  if (N.is(Instruction::And) && Fixed && isNonNegative(*X))
    return Interval{A.constant(0), X->High};
  if (N.is(Instruction::Or) && Fixed && Fixed->isIntN(8))
    return small(plus(*X, {A.constant(0), A.constant(Fixed->getSExtValue())}));
  if (N.is(Instruction::Mul) && Fixed && Fixed->isSignedIntN(16))
    return small(times(*X, Fixed->getSExtValue()));
  if (!Instruction::isShift(N.What.Opcode) || !Fixed || Fixed->uge(31))
    return std::nullopt;
  int64_t Unit = int64_t{1} << Fixed->getZExtValue();
  if (N.is(Instruction::Shl))
    return small(times(*X, Unit));
  if (N.is(Instruction::LShr) && !isNonNegative(*X))
    return std::nullopt;
  auto Floor = [&](const SCEV *S) { // SCEV divides only unsigned numbers.
    return SE.getAddExpr(
        SE.getUDivExpr(SE.getMinusSCEV(S, A.constant(INT32_MIN)),
                       A.constant(Unit)),
        A.constant(INT32_MIN / Unit));
  };
  return Interval{Floor(X->Low), Floor(X->High)};
}

std::optional<Interval> Bounder::of(NodeId Id, unsigned Depth) {
  constexpr unsigned Deepest = 8, FewBits = 17;
  const Node &N = P[Id];
  if (const SCEV *Fixed = expressionOf(A, P, Id))
    return small(Interval{wide(Fixed), wide(Fixed)});
  if (ConstantRange Own = Range.of(Id); Own.getMinSignedBits() <= FewBits)
    return Interval{A.constant(Own.getSignedMin().getSExtValue()),
                    A.constant(Own.getSignedMax().getSExtValue())};
  if (N.Members > 1 || Depth > Deepest || N.Ty->getIntegerBitWidth() < 32)
    return std::nullopt;
  if (N.Kind == Op::Induction) {
    const SCEV *Start = wide(N.Form.Start);
    return small(Interval{Start, Start})
               ? small(ofWalk(Start, wide(N.Form.Step)))
               : std::nullopt;
  }
  return N.Kind == Op::Compute ? ofOperation(N, Depth) : std::nullopt;
}

std::optional<Interval> Bounder::ofAddress(NodeId Id) {
  constexpr uint64_t LargestElement = 1 << 16;
  const Node &N = P[Id];
  if (N.Kind == Op::Input) {
    const SCEV *Address = toInteger(A, A.SE.getUnknown(N.Source));
    return Address ? std::optional(Interval{Address, Address}) : std::nullopt;
  }
  std::optional<Interval> All = N.is(Instruction::GetElementPtr)
                                    ? ofAddress(N.Operands[0])
                                    : std::nullopt;
  if (!All)
    return std::nullopt;
  auto Level = gep_type_begin(cast<GEPOperator>(N.Source));
  for (NodeId Index : drop_begin(N.Operands)) {
    std::optional<Interval> Own = Level.isStruct() ? std::nullopt : of(Index);
    // A bound that only the type gives would fail every guard.
    if (!Own || smallConstant(Own->Low) == INT32_MIN ||
        smallConstant(Own->High) == INT32_MAX)
      return std::nullopt;
    uint64_t Bytes = (Level++).getSequentialElementStride(A.F.getDataLayout());
    if (Bytes > LargestElement)
      return std::nullopt;
    All = plus(*All, times(*Own, static_cast<int64_t>(Bytes)));
  }
  return All;
}

std::optional<Interval> bytesTouched(const Analyses &A, const Plan &P,
                                     const Stream &S,
                                     SmallVectorImpl<Condition> &Assumed) {
  Bounder Bounds(A, P, Assumed);
  std::optional<Interval> Starts;
  if (!S.Form.Start)
    Starts = Bounds.ofAddress(P[S.Accesses[0].Id].Operands.back());
  else if (const SCEV *Start = toInteger(A, S.Form.Start); Start && !S.Lags)
    Starts = Bounds.ofWalk(Start, S.Form.Step);
  else if (Start && P.Strip)
    Starts = {Start,
              A.SE.getAddExpr(
                  Start, A.SE.getMulExpr(
                             S.Form.Step,
                             A.SE.getUMinExpr(P.Count, A.constant(*P.Strip))))};
  if (!Starts)
    return std::nullopt;
  return Interval{A.SE.getAddExpr(Starts->Low, A.constant(S.begin())),
                  A.SE.getAddExpr(Starts->High, A.constant(S.end()))};
}

} // namespace lanewise
