// Code without a loop, as a loop of one iteration.
#include "lift/Lift.h"
#include "lift/Lifter.h"
#include "lift/Limits.h"
#include "lift/Recurrences.h"

using namespace llvm;

namespace lanewise {
namespace {

class BlockLifter : Lifter {
public:
  BlockLifter(const Analyses &A, const Region &R) : Lifter(A, R), R(R) {}
  Expected<Plan> run();

private:
  bool isInvariant(const Value *V) const override {
    const auto *I = dyn_cast<Instruction>(V);
    return !I || !R.contains(I->getParent());
  }
  NodeId maskOf(BasicBlock *Block) override { return Masks.ofBlock(Block); }
  bool findForm(Node &N, Value *V) override;
  NodeId addAccess(Node N) override {
    NodeId Id = P.add(std::move(N));
    if (P[Id].Kind == Op::Store)
      P.Effects.push_back(Id);
    return Id;
  }
  NodeId addCarried(PHINode & /*Phi*/) override {
    llvm_unreachable("a block's region has no header");
  }

  const Region &R;
};

} // namespace

bool BlockLifter::findForm(Node &N, Value *V) {
  if (!N.isAccess())
    return false;
  const SCEV *Address = A.SE.getSCEV(V);
  if (SCEVExprContains(Address, [&](const SCEV *Part) {
        if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part))
          return !Recurrence->isAffine() ||
                 !Recurrence->getLoop()->contains(R.Preheader);
        const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
        return Leaf ? !isInvariant(Leaf->getValue()) : isa<SCEVVScale>(Part);
      }))
    return false;
  N.Form = {Address, A.constant(0)};
  return true;
}

Expected<Plan> BlockLifter::run() {
  Masks.set(R.Blocks[0], NoNode);
  for (BasicBlock *Block : R.Blocks)
    if (Error Failure = liftFrom(Block->begin()))
      return Failure;
  P.SourceCount = P.Count = A.constant(1);
  for (PHINode &Phi : R.Exits[0]->phis())
    P.Results.push_back({&Phi, nodeOf(Phi.getIncomingValue(0))});
  findCycles(P);
  if (Error Failure = checkManagedPointers(P, A.F.getDataLayout()))
    return Failure;
  return std::move(P);
}

Expected<Plan> liftBlock(const Analyses &A, const Region &R) {
  return BlockLifter(A, R).run();
}

} // namespace lanewise
