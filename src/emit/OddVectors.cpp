#include "emit/OddVectors.h"
#include "emit/Lanes.h"

using namespace llvm;

namespace lanewise {

static bool isOdd(const Instruction &I) {
  auto *Ty = dyn_cast<FixedVectorType>(I.getType());
  return Ty && !isPowerOf2_32(Ty->getNumElements());
}

static Value *withLength(Value *V, unsigned Lanes, Instruction *Before) {
  unsigned Kept = std::min(Lanes, lanesOf(V));
  return IRBuilder<>(Before).CreateShuffleVector(
      V, createSequentialMask(0, Kept, Lanes - Kept));
}

/// The instruction before which \p U needs its value.
static Instruction *placeOf(const Use &U) {
  auto *Phi = dyn_cast<PHINode>(U.getUser());
  return Phi ? Phi->getIncomingBlock(U)->getTerminator()
             : cast<Instruction>(U.getUser());
}

/// Makes each of \p Uses take its value from \p Padded, in its own block.
static void takeFrom(Value *Padded, ArrayRef<Use *> Uses) {
  SmallDenseMap<Instruction *, Value *> Made; // A phi may name a block twice.
  for (Use *U : Uses) {
    Value *&Own = Made[placeOf(*U)];
    if (!Own)
      Own = withLength(Padded, lanesOf(U->get()), placeOf(*U));
    U->set(Own);
  }
}

static void padPhi(PHINode &Phi, unsigned Lanes) {
  if (any_of(Phi.incoming_values(), IsaPred<InvokeInst, CallBrInst>))
    return; // Nothing fits between those and the phi.
  PHINode *Padded =
      PHINode::Create(withLanes(Phi.getType()->getScalarType(), Lanes),
                      Phi.getNumIncomingValues(), "", Phi.getIterator());
  for (const Use &In : Phi.incoming_values()) {
    BasicBlock *From = Phi.getIncomingBlock(In);
    Padded->addIncoming(is_contained(Padded->blocks(), From)
                            ? Padded->getIncomingValueForBlock(From)
                            : withLength(In, Lanes, placeOf(In)),
                        From);
  }
  takeFrom(Padded, to_vector(make_pointer_range(Phi.uses())));
  Phi.eraseFromParent();
}

static void padIfItLeaves(Instruction &I, unsigned Lanes) {
  auto Elsewhere = filter_to_vector(make_pointer_range(I.uses()), [&](Use *U) {
    return placeOf(*U)->getParent() != I.getParent();
  });
  if (Elsewhere.empty())
    return;
  // Without the freeze, the two shuffles would be folded away.
  Instruction *Next = I.getNextNode();
  takeFrom(IRBuilder<>(Next).CreateFreeze(withLength(&I, Lanes, Next)),
           Elsewhere);
}

void padOddVectors(BasicBlock &Block) {
  for (Instruction *I :
       filter_to_vector(make_pointer_range(Block),
                        [](auto *Some) { return isOdd(*Some); })) {
    unsigned Lanes = bit_ceil(lanesOf(I));
    if (auto *Phi = dyn_cast<PHINode>(I))
      padPhi(*Phi, Lanes);
    else if (!I->isTerminator())
      padIfItLeaves(*I, Lanes);
  }
}

} // namespace lanewise
