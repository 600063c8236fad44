// out[i] = in[i] / d;     becomes     out[i] = in[i] * m >> s;
//
// With m and s computed once from d, as Granlund and Montgomery showed in
// "Division by invariant integers using multiplication" (1994). A divisor that
// could trap leaves the loop to LLVM's code.
#include "lift/Recurrences.h"
#include "plan/FixedPoint.h"
#include "plan/Premises.h"
#include "plan/Ranges.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Builds quotients in lanes of one width.
class Divider {
public:
  Divider(Plan &P, IntegerType *Ty, Value *Source)
      : P(P), Ty(Ty), Bits(Ty->getBitWidth()), Source(Source) {}

  NodeId ofUnsigned(NodeId X, NodeId D);
  /// For an \p X without its top bit.
  NodeId ofSmall(NodeId X, NodeId D);
  NodeId ofSigned(NodeId X, NodeId D);
  NodeId op(unsigned Opcode, NodeId X, NodeId Y) {
    return P.compute({Opcode}, Ty, {X, Y}, Source);
  }

private:
  NodeId number(int64_t Value) { return P.constant(Ty, Value); }
  NodeId call(Intrinsic::ID Callee, NodeId X, NodeId Y) {
    return P.compute({.Opcode = Instruction::Call, .Intrinsic = Callee}, Ty,
                     {X, Y});
  }
  NodeId no() { return P.constant(Type::getInt1Ty(Ty->getContext()), 0); }
  /// The least l with D <= 2^l.
  NodeId logarithm(NodeId D) {
    return op(Instruction::Sub, number(Bits),
              call(Intrinsic::ctlz, op(Instruction::Sub, D, number(1)), no()));
  }
  /// 2^(Bits - 1 + Log) / D + 1, for a \p D over 1 whose logarithm is \p Log.
  NodeId multiplier(NodeId D, NodeId Log) {
    return op(Instruction::Add, op(BinaryFraction, halfPower(Log), D),
              number(1));
  }
  NodeId halfPower(NodeId Log) {
    return op(Instruction::Shl, number(1),
              call(Intrinsic::usub_sat, Log, number(1)));
  }

  Plan &P;
  IntegerType *Ty;
  unsigned Bits;
  Value *Source;
};

} // namespace

using enum Instruction::BinaryOps;

// t = x * m >> Bits, where m = 2^Bits * (2^l - d) / d + 1
// x / d = (t + (x - t >> min(l, 1))) >> max(l - 1, 0)
NodeId Divider::ofUnsigned(NodeId X, NodeId D) {
  NodeId Log = logarithm(D), First = call(Intrinsic::umin, Log, number(1));
  NodeId Excess = op(Sub, op(Shl, halfPower(Log), First), D);
  NodeId Part = op(Scaled::UnsignedHighProduct, X,
                   op(Add, op(BinaryFraction, Excess, D), number(1)));
  NodeId Rest = op(LShr, op(Sub, X, Part), First);
  return op(LShr, op(Add, Part, Rest), op(Sub, Log, First));
}

// x / d = (2x * m >> Bits) >> l, where m = 2^(Bits - 1 + l) / d + 1
NodeId Divider::ofSmall(NodeId X, NodeId D) {
  NodeId Log = logarithm(D);
  NodeId OfOne = P.input(ConstantInt::get(Ty, APInt::getSignMask(Bits)));
  NodeId Factor = P.select(P.compare(CmpInst::ICMP_EQ, D, number(1)), OfOne,
                           multiplier(D, Log));
  // A divisor with its top bit set exceeds every x.
  NodeId Shift = call(Intrinsic::umin, Log, number(Bits - 1));
  NodeId IsHuge = P.compare(CmpInst::ICMP_NE, Log, Shift);
  return op(LShr,
            op(Scaled::UnsignedHighProduct, op(Add, X, X),
               P.select(IsHuge, number(0), Factor)),
            Shift);
}

// With l and m from |d|, and m less 2^Bits:
// x / |d| = (x + (x * m >> Bits) >> max(l - 1, 0)) + (x < 0)
NodeId Divider::ofSigned(NodeId X, NodeId D) {
  NodeId Size = call(Intrinsic::abs, D, no()), Log = logarithm(Size);
  NodeId Factor = P.select(P.compare(CmpInst::ICMP_EQ, Size, number(1)),
                           number(1), multiplier(Size, Log));
  NodeId Down = op(AShr, op(Add, X, op(Scaled::HighProduct, X, Factor)),
                   call(Intrinsic::usub_sat, Log, number(1)));
  auto SignOf = [&](NodeId Id) {
    return P.compute({Instruction::SExt}, Ty,
                     P.compare(CmpInst::ICMP_SLT, Id, number(0)));
  };
  NodeId Quotient = op(Sub, Down, SignOf(X));
  if (Ranges(P).of(D).isAllNonNegative())
    return Quotient;
  NodeId Sign = SignOf(D);
  return op(Sub, op(Xor, Quotient, Sign), Sign);
}

/// Whether the back end would divide lane by lane.
static bool isWorthReplacing(const Plan &P, const Node &N, Ranges &Range) {
  if (!N.What.isDivision() || !P[N.Operands[1]].Uniform ||
      P[N.Operands[0]].Uniform || N.Ty->getIntegerBitWidth() < 8 ||
      !isPowerOf2_32(N.Ty->getIntegerBitWidth()))
    return false;
  const APInt *Fixed = P.constantOf(N.Operands[1]);
  // In a cycle it stays scalar, where the back end does as well, or it is a
  // modulus.
  if (Fixed && any_of(P.Carries, [&](const Carry &C) {
        return C.Kind == Carry::Role::Serial &&
               dependentsOf(P, C.Phi)[N.Operands[0]];
      }))
    return false;
  return !Fixed ||
         (N.Ty->isIntegerTy(64) && Fixed->abs().ugt(1) &&
          !Fixed->abs().isPowerOf2() && !Range.fitsSigned(N.Operands[0], 33));
}

/// By dividend, divisor and sign. A remainder shares its quotient.
using Quotients = DenseMap<std::tuple<NodeId, NodeId, unsigned>, NodeId>;

static void replaceDivision(const Analyses &A, Plan &P, NodeId Id,
                            const SCEV *Divisor, Quotients &Made) {
  Node N = P[Id];
  NodeId X = N.Operands[0], D = N.Operands[1];
  Ranges Range(P);
  bool IsSigned = N.is(SDiv) || N.is(SRem);
  unsigned Own = N.Ty->getIntegerBitWidth(), Bits = 16;
  // In narrower lanes, a dividend that is never negative counts as unsigned.
  bool AsUnsigned = !IsSigned || Range.of(X).isAllNonNegative();
  while (Bits < Own && !(AsUnsigned ? Range.fitsUnsigned(X, Bits)
                                    : Range.fitsSigned(X, Bits)))
    Bits *= 2;
  AsUnsigned &= !IsSigned || Bits < Own || Range.of(D).isAllNonNegative();

  auto Exclude = [&](int64_t Value) {
    Condition Differs{CmpInst::ICMP_NE, Divisor,
                      A.SE.getConstant(N.Ty, Value, /*isSigned=*/true)};
    if (!isa<SCEVConstant>(Divisor) && !is_contained(P.Conditions, Differs))
      P.Conditions.push_back(Differs);
  };
  Exclude(0);
  // The least number by -1 traps, or does not fit the narrower lane.
  if (!AsUnsigned)
    Exclude(-1);
  if (Bits < Own && AsUnsigned && !Range.fitsUnsigned(D, Bits))
    presume(A, P, Divisor, 1, static_cast<int64_t>(maxUIntN(Bits)));
  else if (Bits < Own && !AsUnsigned && !Range.fitsSigned(D, Bits))
    presume(A, P, Divisor, minIntN(Bits), maxIntN(Bits));

  auto Resized = [&](NodeId Some, Type *To) {
    return P.resize(Some, To, !AsUnsigned, N.Source);
  };
  IntegerType *Ty = IntegerType::get(N.Ty->getContext(), Bits);
  bool IsSmall = Range.fitsUnsigned(X, Bits - 1);
  X = Resized(X, Ty);
  D = Resized(D, Ty);
  Divider Lanes(P, Ty, N.Source);
  auto [Quotient, IsNew] =
      Made.try_emplace({N.Operands[0], N.Operands[1], IsSigned});
  if (IsNew)
    Quotient->second = !AsUnsigned ? Lanes.ofSigned(X, D)
                       : IsSmall   ? Lanes.ofSmall(X, D)
                                   : Lanes.ofUnsigned(X, D);
  NodeId Result = Quotient->second;
  if (N.is(URem) || N.is(SRem))
    Result = Lanes.op(Sub, X, Lanes.op(Mul, Result, D));
  P.replace(Id, Resized(Result, N.Ty));
}

std::optional<Plan> multiplyByReciprocals(const Analyses &A,
                                          const Plan &Before) {
  std::optional<Plan> P;
  Ranges Range(Before);
  Quotients Made;
  for (NodeId Id : Before.liveNodes()) {
    const Node &N = Before[Id];
    const SCEV *Divisor = isWorthReplacing(Before, N, Range)
                              ? expressionOf(A, Before, N.Operands[1])
                              : nullptr;
    if (!Divisor ||
        (isa<SCEVConstant>(Divisor) && !Before.constantOf(N.Operands[1])))
      continue;
    if (!P)
      P = Before;
    replaceDivision(A, *P, Id, Divisor, Made);
    P->addWord("reciprocal");
  }
  return P;
}

} // namespace lanewise
