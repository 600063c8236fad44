// if (samples[i] >= peak) { peak = samples[i]; where = i; }
//
// Counted from the start of a strip, an iteration's number fits in 16 bits. So
// does a key that has been taken from bytes or words, whatever its type is.
#include "strategy/Strategies.h"
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

constexpr unsigned Bits = 16;

/// Whether each candidate for \p S is compared with the key, under no other
/// condition. Then the first one shows the key's range.
static bool takesAnyCandidate(const Plan &P, const Selection &S) {
  NodeId Test = P[P.Carries[S.When.value()].Next].Operands[0];
  if (P[Test].is(Instruction::Xor))
    Test = P[Test].Operands[0];
  return P[Test].is(Instruction::ICmp);
}

static bool narrowKey(const Analyses &A, Plan &P, Selection &S,
                      IntegerType *Ty) {
  Carry &Key = P.Carries[S.Key.value()];
  Type *Wide = P[Key.Phi].Ty;
  auto *Own = find_if(P.Phis, [&](Result R) { return R.Value == Key.Phi; });
  if (!Wide->isIntegerTy() || Own == P.Phis.end())
    return false;
  Ranges Range(P);
  NodeId Candidate = Key.its<Carry::Candidate>().Taken;
  bool Signed = Range.fitsSigned(Candidate, Bits);
  auto Fits = [&](NodeId Id) {
    return Signed ? Range.fitsSigned(Id, Bits) : Range.fitsUnsigned(Id, Bits);
  };
  if (!Fits(Candidate) || !(Fits(Key.Initial) || takesAnyCandidate(P, S)))
    return false;
  // A detour may give the key any value.
  if (!Fits(Key.Initial) || P.Turns.HasDetours) {
    const SCEV *Now = A.SE.getUnknown(Own->Phi),
               *Cut = A.SE.getTruncateExpr(Now, Ty);
    P.Conditions.push_back({CmpInst::ICMP_EQ, Now,
                            Signed ? A.SE.getSignExtendExpr(Cut, Wide)
                                   : A.SE.getZeroExtendExpr(Cut, Wide)});
    P.Turns.Peels = true;
  }

  NodeId Phi = P.add({.Kind = Op::Carried, .Ty = Ty, .Source = Own->Phi});
  Own->Value =
      P.compute({Signed ? Instruction::SExt : Instruction::ZExt}, Wide, Phi);
  P.replace(std::exchange(Key.Phi, Phi), Own->Value);
  Key.Initial = P.compute({Instruction::Trunc}, Ty, P.input(Own->Phi));
  std::optional<NodeId> Next = Narrower(P, Range, Ty).narrow(Key.Next, Bits);
  if (!Next)
    return false;
  Key.Next = *Next;
  if (!Signed)
    S.Beats = ICmpInst::getUnsignedPredicate(S.Beats);
  return true;
}

static void countFromStrip(const Analyses &A, Plan &P, const Selection &S,
                           IntegerType *Ty) {
  ScalarEvolution &SE = A.SE;
  const Loop &L = *P.Where->TheLoop;
  const SCEV *One = SE.getOne(Ty);
  Carry &When = P.Carries[S.When.value()];
  NodeId Now = P.add({.Kind = Op::Induction,
                      .Ty = Ty,
                      .Form = fromStripStart(A, L, One, One)});
  When.Phi = P.add({.Kind = Op::Carried, .Ty = Ty});
  When.Initial = P.constant(Ty, 0);
  When.Next = P.select(P[When.Next].Operands[0], Now, When.Phi);
  for (unsigned Index : S.Carries)
    if (Carry &C = P.Carries[Index]; C.Kind == Carry::Role::Derived) {
      NodeId &Id = C.its<Carry::Candidate>().Taken;
      if (Node Taken = P[Id]; !Taken.Uniform) {
        Taken.Form.Start = atStripStart(A, L, Taken.Form);
        Id = P.add(std::move(Taken));
      }
    }
}

std::optional<Plan> narrowSelections(const Analyses &A, Plan P) {
  IntegerType *Ty = IntegerType::get(A.F.getContext(), Bits);
  auto IsWide = [&](NodeId Id) { return 8 * P.bytesOf(Id) > Bits; };
  if (P.Selections.empty() || any_of(P.liveNodes(), [&](NodeId Id) {
        return P[Id].isAccess() && IsWide(Id);
      }))
    return std::nullopt;
  for (Selection &S : P.Selections) {
    if (!S.When)
      return std::nullopt;
    for (unsigned Index : S.Carries)
      if (const Carry &C = P.Carries[Index];
          C.Kind == Carry::Role::Selected && Index != S.When && IsWide(C.Phi) &&
          !(Index == S.Key && narrowKey(A, P, S, Ty)))
        return std::nullopt;
    countFromStrip(A, P, S, Ty);
  }
  P.runInStrips(1U << (Bits - 1));
  P.addWord("narrowselect");
  return P;
}

} // namespace lanewise
