// ring[(head + i) % size]     if (++j == size) j = 0;     i < k ? a[i] : b[i]
//
// Each of these is affine from one jump to the next. A strip starts from the
// value that it has there, and ends before the jump, which scalar code makes.
#include "analysis/ExitCount.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise {

/// With fewer iterations between two jumps, the strips cost more than they
/// gain.
constexpr int64_t ShortestPeriod = 128;

static const SCEV *travelBeforeStrip(const Analyses &A, const Loop &L,
                                     const SCEV *Step) {
  return A.SE.getAddRecExpr(A.SE.getZero(Step->getType()), Step, &L,
                            SCEV::FlagAnyWrap);
}

const SCEV *atStripStart(const Analyses &A, const Loop &L, Affine Form) {
  return A.SE.getAddExpr(Form.Start, travelBeforeStrip(A, L, Form.Step));
}

Affine fromStripStart(const Analyses &A, const Loop &L, const SCEV *Value,
                      const SCEV *Step) {
  return {A.SE.getMinusSCEV(Value, travelBeforeStrip(A, L, Step)), Step};
}

bool Evolution::isPiecewise(const SCEV *S) const {
  return SCEVExprContains(S, [&](const SCEV *Part) {
    if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part))
      return Recurrence->getLoop() == &L;
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    return Leaf && !isInvariant(Leaf->getValue()) &&
           !isCounter(Leaf->getValue());
  });
}

/// The iterations, from a strip's first, in which \p Wager holds. May be null.
static const SCEV *lasts(const Analyses &A, const Loop &L, Bet Wager) {
  if (!smallConstant(Wager.Moving.Step))
    return nullptr;
  Wager.Moving.Start = atStripStart(A, L, Wager.Moving);
  return holdsUntil(A, Wager, 0);
}

static void endPiece(const Analyses &A, const SCEV *Iterations,
                     Assumptions &Assumed) {
  Assumed.Piece = fewerOf(A, Assumed.Piece, Iterations);
  Assumed.Peels = true;
}

bool Evolution::endPieceWith(const Bet &Wager, Assumptions &Assumed) const {
  const SCEV *Iterations = lasts(A, L, Wager);
  // Only an innermost loop can run in strips.
  if (!Iterations || !L.isInnermost())
    return false;
  endPiece(A, Iterations, Assumed);
  return true;
}

bool Evolution::staysInType(Affine Form, bool Signed,
                            Assumptions &Assumed) const {
  unsigned Bits = Form.Start->getType()->getIntegerBitWidth();
  return endPieceWith({Signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, Form,
                       A.SE.getConstant(Signed ? APInt::getSignedMaxValue(Bits)
                                               : APInt::getMaxValue(Bits))},
                      Assumed);
}

/// Requires that \p Period is many times \p Step. Fails if it cannot be.
bool Evolution::wrapsSeldom(const SCEV *Period, const SCEV *Step,
                            Assumptions &Assumed) const {
  std::optional<int64_t> Size = smallConstant(Step);
  if (!Size || *Size == 0 || A.SE.getTypeSizeInBits(Period->getType()) > 64)
    return false;
  Period = A.SE.getNoopOrSignExtend(Period, A.indexType());
  const SCEV *Least = A.constant(ShortestPeriod * std::abs(*Size));
  if (A.SE.isKnownPredicate(CmpInst::ICMP_SGE, Period, Least))
    return true;
  Assumed.Conditions.push_back({CmpInst::ICMP_SGE, Period, Least});
  Assumed.MayWrapOften = true;
  return !A.SE.isKnownPredicate(CmpInst::ICMP_SLT, Period, Least);
}

std::optional<Affine> Evolution::ofWrappingCast(const SCEVCastExpr *Cast,
                                                Affine Narrow,
                                                Assumptions &Assumed) const {
  ScalarEvolution &SE = A.SE;
  bool Signed = isa<SCEVSignExtendExpr>(Cast);
  unsigned Bits = std::min(Narrow.Start->getType()->getIntegerBitWidth(), 30U);
  if (!wrapsSeldom(A.constant(int64_t{1} << Bits), Narrow.Step, Assumed) ||
      !staysInType(Narrow, Signed, Assumed))
    return std::nullopt;
  const SCEV *First = atStripStart(A, L, Narrow);
  Type *To = Cast->getType();
  return fromStripStart(A, L,
                        Signed ? SE.getSignExtendExpr(First, To)
                               : SE.getZeroExtendExpr(First, To),
                        SE.getSignExtendExpr(Narrow.Step, To));
}

/// It stands still while the remainder moves. SCEV spells that with it.
std::optional<Affine> Evolution::ofQuotient(Affine Dividend,
                                            const SCEV *Divisor,
                                            Assumptions &Assumed) const {
  ScalarEvolution &SE = A.SE;
  if (!wrapsSeldom(Divisor, Dividend.Step, Assumed) ||
      !staysInType(Dividend, /*Signed=*/false, Assumed))
    return std::nullopt;
  const SCEV *Quotient = SE.getUDivExpr(atStripStart(A, L, Dividend), Divisor);
  Affine Remainder{
      SE.getMinusSCEV(Dividend.Start, SE.getMulExpr(Quotient, Divisor)),
      Dividend.Step};
  if (!endPieceWith({CmpInst::ICMP_ULT, Remainder, Divisor}, Assumed))
    return std::nullopt;
  return Affine{Quotient, SE.getZero(Quotient->getType())};
}

/// The two remainders that SCEV does not know: a signed one, and "i & mask".
std::optional<Affine> Evolution::ofRemainder(BinaryOperator &I,
                                             Assumptions &Assumed) const {
  ScalarEvolution &SE = A.SE;
  bool IsMask = I.getOpcode() == Instruction::And;
  if (!IsMask && I.getOpcode() != Instruction::SRem)
    return std::nullopt;
  unsigned Side = IsMask && isInvariant(I.getOperand(0));
  const SCEV *Divisor = fixed(SE.getSCEV(I.getOperand(1 - Side))),
             *Zero = SE.getZero(I.getType());
  std::optional<Affine> Dividend =
      Divisor ? affine(I.getOperand(Side), &Assumed) : std::nullopt;
  if (!Dividend || (IsMask && isa<SCEVConstant>(Divisor)))
    return std::nullopt;
  if (IsMask) { // Only a power of two divides the range of the type.
    Divisor = SE.getAddExpr(Divisor, SE.getOne(I.getType()));
    Assumed.Conditions.push_back(
        {CmpInst::ICMP_EQ, SE.getURemExpr(SE.getNegativeSCEV(Divisor), Divisor),
         Zero});
  } else if (!endPieceWith({CmpInst::ICMP_SGE, *Dividend, Zero}, Assumed)) {
    return std::nullopt;
  }
  std::optional<Affine> Quotient = ofQuotient(*Dividend, Divisor, Assumed);
  if (!Quotient)
    return std::nullopt;
  return Affine{
      SE.getMinusSCEV(Dividend->Start, SE.getMulExpr(Quotient->Start, Divisor)),
      Dividend->Step};
}

/// The smallest constant that \p Next adds to \p Phi before it is wrapped.
static std::optional<int64_t> stepOf(ScalarEvolution &SE, PHINode &Phi,
                                     Value *Next, unsigned Depth = 3) {
  if (Next->getType() == Phi.getType())
    if (std::optional<int64_t> Step =
            smallConstant(SE.getMinusSCEV(SE.getSCEV(Next), SE.getSCEV(&Phi))))
      return Step;
  std::optional<int64_t> Smallest;
  if (Depth > 0 && isa<SelectInst, BinaryOperator, CastInst>(Next))
    for (Value *Operand : cast<User>(Next)->operand_values())
      if (std::optional<int64_t> Step = stepOf(SE, Phi, Operand, Depth - 1);
          Step && (!Smallest || std::abs(*Step) < std::abs(*Smallest)))
        Smallest = Step;
  return Smallest;
}

/// By induction: if \p Phi steps evenly, so does what the next iteration gets.
std::optional<Affine> Evolution::ofCounter(PHINode &Phi,
                                           Assumptions &Assumed) const {
  ScalarEvolution &SE = A.SE;
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  int64_t Size = stepOf(SE, Phi, Next).value_or(0);
  if (Size == 0 || !L.isInnermost() || isSpecialPointer(Phi.getType()))
    return std::nullopt;
  const SCEV *Step = SE.getConstant(SE.getEffectiveSCEVType(Phi.getType()),
                                    Size, /*isSigned=*/true);
  Affine Form = fromStripStart(A, L, SE.getUnknown(&Phi), Step);
  Assumed.Counters.emplace_back(&Phi, Form);
  std::optional<Affine> After = affine(Next, &Assumed);
  if (!After || After->Step != Step)
    return std::nullopt;
  const SCEV *Found = toInteger(A, After->Start),
             *Wanted = toInteger(A, SE.getAddExpr(Form.Start, Step));
  if (!Found || !Wanted)
    return std::nullopt;
  // No iteration if the first one makes the jump, and otherwise all.
  const SCEV *Jump =
      SE.getNoopOrZeroExtend(SE.getMinusSCEV(Found, Wanted), A.indexType());
  endPiece(A,
           SE.getMinusSCEV(SE.getUMinExpr(Jump, A.constant(1)), A.constant(1)),
           Assumed);
  return Form;
}

/// Whichever arm of \p Select moves, or if both move alike, the one that
/// \p Test picks.
std::optional<Affine> Evolution::ofEitherArm(SelectInst &Select,
                                             const Bet &Test,
                                             Assumptions &Assumed) const {
  ScalarEvolution &SE = A.SE;
  std::optional<Affine> IfTrue = affine(Select.getTrueValue(), &Assumed);
  std::optional<Affine> IfFalse = affine(Select.getFalseValue(), &Assumed);
  if (!IfTrue || !IfFalse || !L.isInnermost() ||
      !A.DT.dominates(Select.getParent(), L.getLoopLatch()))
    return std::nullopt;
  Bet Opposite{CmpInst::getInversePredicate(Test.Holds), Test.Moving,
               Test.Bound};
  bool Repeats = isPiecewise(Test.Moving.Start);
  auto JumpsFar = [&](const SCEV *From, const SCEV *To) {
    From = toInteger(A, From);
    To = toInteger(A, To);
    return From && To && From->getType() == To->getType() &&
           wrapsSeldom(
               SE.getAbsExpr(SE.getMinusSCEV(To, From), /*IsNSW=*/false),
               Test.Moving.Step, Assumed);
  };

  if (Repeats && IfTrue->Step->isZero() != IfFalse->Step->isZero()) {
    bool Moves = IfFalse->Step->isZero();
    if (!JumpsFar(Test.Bound, (Moves ? IfFalse : IfTrue)->Start) ||
        !endPieceWith(Moves ? Test : Opposite, Assumed))
      return std::nullopt;
    return Moves ? IfTrue : IfFalse;
  }
  if (IfTrue->Step != IfFalse->Step || !smallConstant(IfTrue->Step) ||
      isSpecialPointer(Select.getType()) ||
      (Repeats && !JumpsFar(IfTrue->Start, IfFalse->Start)))
    return std::nullopt;
  // One of the two is zero. An equality holds for one iteration, and has none.
  const SCEV *While = lasts(A, L, Test), *Until = lasts(A, L, Opposite);
  endPiece(A,
           While && Until ? SE.getUMaxExpr(While, Until)
           : While        ? While
                          : Until,
           Assumed);
  Assumed.Choices.push_back(
      {&Select,
       {Test.Holds, atStripStart(A, L, Test.Moving), Test.Bound},
       atStripStart(A, L, *IfTrue),
       atStripStart(A, L, *IfFalse)});
  return fromStripStart(A, L, SE.getUnknown(&Select), IfTrue->Step);
}

} // namespace lanewise
