// low = isnan(low) | isnan(x) ? low - x : signbit(low - x) ? low : x;
//
// That is how a library spells IEEE's minimum, which keeps a NaN and has -0
// below +0. As one operation, it may be taken in any order.
#include "strategy/Strategies.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise {
namespace {

/// A select that is a NaN if one of Tested is, and else an extremum of Terms.
struct Extremum {
  Intrinsic::ID Callee;
  SmallVector<NodeId, 3> Terms, Tested;
};

} // namespace

static bool areSame(ArrayRef<NodeId> First, ArrayRef<NodeId> Second) {
  return std::ranges::is_permutation(First, Second);
}

static std::optional<Extremum> asChoiceBySign(const Plan &P, const Node &N) {
  if (!N.is(Instruction::Select) || !P[N.Operands[0]].is(Instruction::ICmp))
    return std::nullopt;
  const Node &Test = P[N.Operands[0]], &Bits = P[Test.Operands[0]];
  const APInt *Bound = P.constantOf(Test.Operands[1]);
  bool IfNegative = false;
  if (!Bound || !isSignBitCheck(Test.What.Predicate, *Bound, IfNegative) ||
      !Bits.is(Instruction::BitCast))
    return std::nullopt;
  const Node &Gap = P[Bits.Operands[0]];
  if (!Gap.is(Instruction::FSub) ||
      !areSame(Gap.Operands, ArrayRef(N.Operands).drop_front()))
    return std::nullopt;
  bool IsMinimum = N.Operands[IfNegative ? 1 : 2] == Gap.Operands[0];
  return Extremum{IsMinimum ? Intrinsic::minimum : Intrinsic::maximum,
                  Gap.Operands};
}

static std::optional<Extremum> asExtremum(const Plan &P, const Node &N) {
  if (!N.is(Instruction::Select) || !P[N.Operands[0]].is(Instruction::FCmp))
    return std::nullopt;
  const Node &Test = P[N.Operands[0]];
  bool IfOrdered = Test.What.Predicate == CmpInst::FCMP_ORD;
  const Node &IfNaN = P[N.Operands[IfOrdered ? 2 : 1]];
  if ((!IfOrdered && Test.What.Predicate != CmpInst::FCMP_UNO) ||
      !(IfNaN.is(Instruction::FSub) || IfNaN.is(Instruction::FAdd)) ||
      !areSame(IfNaN.Operands, Test.Operands))
    return std::nullopt;
  std::optional<Extremum> Found =
      asChoiceBySign(P, P[N.Operands[IfOrdered ? 1 : 2]]);
  if (Found)
    Found->Tested = Test.Operands;
  return Found;
}

/// If \p V is a choice between two floats where neither is a NaN, and else
/// their difference, that test.
static const Value *testForNaNs(const Value *V) {
  using namespace PatternMatch;
  const Value *X = nullptr, *Y = nullptr, *Test = nullptr;
  auto Either = m_CombineOr(m_Deferred(X), m_Deferred(Y));
  return match(V, m_Select(m_CombineAnd(m_Value(Test),
                                        m_SpecificFCmp(CmpInst::FCMP_ORD,
                                                       m_Value(X), m_Value(Y))),
                           m_Select(m_Value(), Either, Either),
                           m_FSub(m_Deferred(X), m_Deferred(Y))))
             ? Test
             : nullptr;
}

static bool areNaNsTogether(const Value *First, const Value *Second) {
  auto IsNumber = [](const Value *V) {
    return isa<ConstantFP>(V) && !cast<ConstantFP>(V)->isNaN();
  };
  return First == Second || (IsNumber(First) && IsNumber(Second)) ||
         (testForNaNs(First) && testForNaNs(First) == testForNaNs(Second));
}

/// Of two extrema of one term, the second may test only the first for a NaN.
/// If both start as one or neither does, they then get one together.
static bool sharesNaNs(const Plan &P, const Carry &C, const Extremum &Own) {
  if (!is_contained(Own.Terms, C.Phi))
    return false;
  NodeId Term = Own.Terms[Own.Terms[0] == C.Phi];
  const Carry *Other = P.carryOf(Own.Tested[Own.Tested[0] == Term]);
  return Other && is_contained(Own.Tested, Term) &&
         is_contained({Intrinsic::minimum, Intrinsic::maximum},
                      P[Other->Next].What.Intrinsic) &&
         areSame(P[Other->Next].Operands, Own.Tested) &&
         areNaNsTogether(P[C.Initial].Source, P[Other->Initial].Source);
}

void findExtremaBySign(Plan &P) {
  for (bool Shares : {false, true})
    for (Carry &C : P.Carries)
      if (std::optional<Extremum> Found = asExtremum(P, P[C.Next]);
          Found && (Shares ? sharesNaNs(P, C, *Found)
                           : areSame(Found->Terms, Found->Tested)))
        P.replace(
            C.Next,
            P.compute({.Opcode = Instruction::Call, .Intrinsic = Found->Callee},
                      P[C.Next].Ty, Found->Terms, P[C.Next].Source));
}

} // namespace lanewise
