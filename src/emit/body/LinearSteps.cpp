#include "emit/body/LinearSteps.h"
#include "emit/Mirror.h"
#include "emit/Primitives.h"
#include "emit/WeightedSums.h"
#include "emit/body/Body.h"
#include "emit/body/MemberCode.h"

using namespace llvm;

namespace lanewise {

using Combination = Carry::Combination;

unsigned lanesOfState(const Combination &Sum, const Target &Machine) {
  // No vector has a remainder of 64 bits.
  return Sum.Modulus && !Sum.Period
             ? 1
             : Machine.widestIntegerBits() / Sum.Ty->getIntegerBitWidth();
}

Value *sumToLanes(Builder &B, Value *V, unsigned Lanes) {
  if (Lanes == 1)
    return foldLanes(B, {RecurKind::Add}, V);
  if (lanesOf(V) == 1)
    return B.CreateInsertElement(
        Constant::getNullValue(withLanes(V->getType(), Lanes)), V, uint64_t{0});
  for (unsigned Half = lanesOf(V) / 2; Half >= Lanes; Half /= 2) {
    Value *Low = slice(B, V, 0, Half);
    V = B.CreateAdd(Low, slice(B, V, Half, Half));
  }
  return resize(B, V, Lanes);
}

Value *remainderOf(Builder &B, Value *V, const Combination &Sum) {
  if (Sum.Modulus == 0)
    return V;
  return B.CreateURem(V, ConstantInt::get(V->getType(), Sum.Modulus));
}

namespace {

/// For each carry of the system, a value.
using Column = SmallVector<Value *, 4>;

/// Computes the weights, which for constant factors are constants.
class Powers {
public:
  Powers(const Plan &P, Setup &Once, ArrayRef<const Carry *> System);

  /// What so many iterations multiply the state of the carry \p From by.
  const Column &ofState(unsigned From, unsigned Iterations);
  /// The weights of \p Term in so many iterations, member by member.
  Column ofTerm(const Combination::Product &Term, unsigned Iterations);
  /// In the type of the state.
  Value *narrowed(Value *V) {
    return Once.B.CreateTrunc(V, withLanes(Sum.Ty, lanesOf(V)));
  }

private:
  Value *factorOf(ArrayRef<Combination::Product> Row,
                  const Combination::Product &Wanted);
  Column advance(const Column &X, unsigned Iterations);

  const Plan &P;
  Setup &Once;
  ArrayRef<const Carry *> System;
  const Combination &Sum;
  /// The type that they are computed in.
  Type *Ty;
  std::map<std::pair<unsigned, unsigned>, Column> Known;
};

} // namespace

Powers::Powers(const Plan &P, Setup &Once, ArrayRef<const Carry *> System)
    : P(P), Once(Once), System(System), Sum(System[0]->its<Combination>()),
      Ty(Sum.Modulus ? Once.B.getInt64Ty() : Sum.Ty) {}

Value *Powers::factorOf(ArrayRef<Combination::Product> Row,
                        const Combination::Product &Wanted) {
  Value *Factor = ConstantInt::get(Ty, 0);
  // A rewrite may have made two terms into one node.
  for (const Combination::Product &Each : Row)
    if (Each.Value == Wanted.Value && Each.Member == Wanted.Member &&
        Each.IsSigned == Wanted.IsSigned)
      Factor = Once.B.CreateAdd(
          Factor, Once.B.CreateTrunc(Once.uniform(Each.Factor), Ty));
  return remainderOf(Once.B, Factor, Sum);
}

Column Powers::advance(const Column &X, unsigned Iterations) {
  Builder &B = Once.B;
  Column Y(X.size(), Constant::getNullValue(X[0]->getType()));
  for (auto [From, Own] : enumerate(X))
    for (auto [Total, Factor] : zip(Y, ofState(From, Iterations))) {
      Value *Part = B.CreateMul(splat(B, Factor, lanesOf(Own)), Own);
      Total = remainderOf(B, B.CreateAdd(Total, Part), Sum);
    }
  return Y;
}

const Column &Powers::ofState(unsigned From, unsigned Iterations) {
  if (auto Done = Known.find({From, Iterations}); Done != Known.end())
    return Done->second;
  Column Own;
  if (Iterations > 1)
    Own = advance(ofState(From, Iterations / 2), Iterations / 2);
  else
    for (const Carry *C : System)
      Own.push_back(
          factorOf(C->its<Combination>().Earlier, {System[From]->Phi}));
  return Known[{From, Iterations}] = Own;
}

Column Powers::ofTerm(const Combination::Product &Term, unsigned Iterations) {
  Column Weights;
  for (const Carry *C : System)
    Weights.push_back(concatenate(
        Once.B, map_to_vector(seq(P[Term.Value].Members), [&](unsigned Member) {
          return factorOf(C->its<Combination>().Terms,
                          {Term.Value, NoNode, Member, Term.IsSigned});
        })));
  for (unsigned Done = 1; Done < Iterations; Done *= 2)
    for (Column Earlier = advance(Weights, Done);
         auto [Own, First] : zip(Weights, Earlier))
      Own = concatenate(Once.B, {First, Own});
  return Weights;
}

static bool isZero(Value *V) {
  return isa<Constant>(V) && cast<Constant>(V)->isNullValue();
}

void Body::stepLinearCarries() {
  auto System =
      filter_to_vector(make_pointer_range(P.Carries), [](const Carry *C) {
        return C->Kind == Carry::Role::Linear;
      });
  if (System.empty())
    return;
  const auto &Sum = System[0]->its<Combination>();
  unsigned Lanes = std::min(W.Lanes, lanesOfState(Sum, E.A.Machine));
  Powers Weights(P, E.Once, System);
  Column After(System.size());
  auto Add = [&](Value *&Total, Value *V, bool IsSigned, Value *Weight) {
    if (isZero(Weight))
      return;
    Value *Part = sumToLanes(
        B, sumWithWeights(B, V, IsSigned, Weight, E.A.Machine), Lanes);
    Total = Total ? B.CreateAdd(Total, Part) : Part;
  };

  SmallDenseSet<std::pair<NodeId, unsigned>> Done;
  for (const Carry *C : System)
    for (const Combination::Product &Term : C->its<Combination>().Terms) {
      if (!Done.insert({Term.Value, Term.IsSigned}).second)
        continue;
      unsigned Members = P[Term.Value].Members;
      Value *V = Members == 1 ? vector(Term.Value)
                              : MemberCode(*this).inOrder(Term.Value, Members);
      // A loop that runs backward need not reverse what it loads.
      auto Order = to_vector_of<int>(seq(lanesOf(V)));
      if (Members == 1 && runsBackward(P)) {
        std::ranges::reverse(Order);
        V = reverseLanes(B, V);
      }
      for (auto [Total, Weight] : zip(After, Weights.ofTerm(Term, W.Lanes)))
        Add(Total, V, Term.IsSigned,
            pick(E.Once.B, Weights.narrowed(Weight), Order));
    }
  // The state comes last, which keeps the other additions off its chain.
  for (auto [From, C] : enumerate(System)) {
    Value *Before = E.Carried.read(B, *C, W.Lanes);
    if (!Sum.Period || (W.Copy * W.Lanes) % Sum.Period == 0)
      Before = remainderOf(B, Before, Sum);
    for (auto [Total, Factor] : zip(After, Weights.ofState(From, W.Lanes)))
      Add(Total, Before, /*IsSigned=*/false,
          splat(E.Once.B, Weights.narrowed(Factor), Lanes));
  }
  for (auto [C, Total] : zip(System, After))
    NextStates[C] =
        Total ? Total : Constant::getNullValue(withLanes(Sum.Ty, Lanes));
}

} // namespace lanewise
