#include "emit/skeleton/LeadIn.h"
#include "compat/Branches.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise {

std::optional<LeadIn> LeadIn::of(const Analyses &A, const Plan &P) {
  if (!P.Turns.HasDataExits || P.Stops.empty() || P.Turns.HasDetours ||
      P.Nested)
    return std::nullopt;
  const Region &R = *P.Where;
  LeadIn Result(R);
  Evolution Values(A, *R.TheLoop);
  bool MayEndSoon = false;
  SmallVector<Loop::Edge> Exits;
  R.TheLoop->getExitEdges(Exits);
  for (auto [From, To] : Exits) {
    const SCEV *Count = Values.fixed(A.SE.getExitCount(R.TheLoop, From));
    if (isBranch(From->getTerminator()) && Count &&
        A.SE.getTypeSizeInBits(Count->getType()) <= 64)
      Result.Counted[From] = Count;
    else
      MayEndSoon |= !isa<UnreachableInst>(To->getTerminator());
  }
  return MayEndSoon ? std::optional(Result) : std::nullopt;
}

Value *LeadIn::endsWithin(Setup &Once, int64_t Iterations) const {
  Builder &B = Once.B;
  Value *Ends = B.getFalse();
  for (const SCEV *Count : make_second_range(Counted))
    Ends = B.CreateOr(
        B.CreateICmpULT(B.CreateZExt(Once.expand(Count), B.getInt64Ty()),
                        B.getInt64(Iterations)),
        Ends);
  return Ends;
}

/// A scope that an iteration declares says nothing about the next copy.
static void forgetScopes(BasicBlock &Block) {
  for (Instruction &I : make_early_inc_range(Block)) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (isa<NoAliasScopeDeclInst>(I))
      I.eraseFromParent();
  }
}

/// Makes "(x + 1) + 1" into "x + 2", so that the copies wait for no chain.
static void joinSteps(Value *V) {
  using namespace PatternMatch;
  Value *Base = nullptr;
  const APInt *First = nullptr, *Second = nullptr;
  if (!match(V, m_Add(m_Add(m_Value(Base), m_APInt(First)), m_APInt(Second))) &&
      !match(V, m_PtrAdd(m_PtrAdd(m_Value(Base), m_APInt(First)),
                         m_APInt(Second))))
    return;
  auto *Step = dyn_cast<Instruction>(V);
  if (!Step || First->getBitWidth() != Second->getBitWidth())
    return;
  Step->setOperand(0, Base);
  Step->setOperand(
      1, ConstantInt::get(Step->getOperand(1)->getType(), *First + *Second));
  Step->dropPoisonGeneratingFlags();
}

void LeadIn::emitIteration(Builder &B, Arm &Code, HeaderValues &Values) const {
  const Loop &L = *R.TheLoop;
  ValueToValueMapTy Copies;
  Copies[R.Preheader] = B.GetInsertBlock();
  Code.copyBlocks(Copies);
  auto CopyOf = [&](BasicBlock *Block) {
    return cast<BasicBlock>(Copies[Block]);
  };
  BasicBlock *Header = CopyOf(L.getHeader()), *Latch = CopyOf(L.getLoopLatch());
  B.CreateBr(Header);
  B.SetInsertPoint(Code.addBlock("lw.lead"));
  Latch->getTerminator()->replaceSuccessorWith(Header, B.GetInsertBlock());
  Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);

  for (auto [Original, Phi] : zip(L.getHeader()->phis(), Header->phis()))
    Phi.replaceAllUsesWith(Values.at(&Original));
  for (PHINode &Original : L.getHeader()->phis()) {
    auto &Phi = cast<PHINode>(Header->front());
    Values[&Original] = Phi.getIncomingValueForBlock(Latch);
    joinSteps(Values[&Original]);
    Phi.eraseFromParent();
  }

  for (BasicBlock *Block : R.Blocks) {
    forgetScopes(*CopyOf(Block));
    if (!L.isLoopExiting(Block))
      continue;
    Instruction *End = CopyOf(Block)->getTerminator();
    if (Counted.contains(Block)) {
      bool StaysIf = L.contains(Block->getTerminator()->getSuccessor(0));
      ReplaceInstWithInst(End, createJump(End->getSuccessor(!StaysIf)));
      continue;
    }
    // The copies are laid out in a row, with no branch taken between them.
    auto Weights = map_to_vector(successors(Block), [&](BasicBlock *To) {
      return L.contains(To) ? 31U : 1U;
    });
    End->setMetadata(LLVMContext::MD_prof,
                     MDBuilder(B.getContext()).createBranchWeights(Weights));
  }
}

HeaderValues LeadIn::emit(Builder &B, Arm &Code, int64_t Iterations,
                          HeaderValues Values) const {
  constexpr int64_t MostCopies = 12, MostInstructions = 128;
  int64_t Size = 0, Copies = std::min(Iterations, MostCopies);
  for (const BasicBlock *Block : R.Blocks)
    Size += static_cast<int64_t>(Block->size());
  while (Copies > 1 &&
         (Iterations % Copies || Copies * Size > MostInstructions))
    --Copies;
  auto EmitCopies = [&] {
    for (int64_t Copy = 0; Copy < Copies; ++Copy)
      emitIteration(B, Code, Values);
  };
  if (Copies == Iterations) {
    EmitCopies();
    return Values;
  }

  BasicBlock *Before = B.GetInsertBlock(), *Header = Code.addBlock("lw.lead");
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  auto StartWith = [&](Value *First) {
    PHINode *Phi = B.CreatePHI(First->getType(), 2);
    Phi->addIncoming(First, Before);
    return Phi;
  };
  for (PHINode &Phi : R.TheLoop->getHeader()->phis())
    Values[&Phi] = StartWith(Values.at(&Phi));
  PHINode *Done = StartWith(B.getInt64(0));
  EmitCopies();
  for (auto [Original, Phi] :
       zip(R.TheLoop->getHeader()->phis(), Header->phis()))
    Phi.addIncoming(Values.at(&Original), B.GetInsertBlock());
  Value *Next = B.CreateNUWAdd(Done, B.getInt64(Copies));
  Done->addIncoming(Next, B.GetInsertBlock());
  BasicBlock *After = Code.addBlock("lw.lead.end");
  markAsDone(B.CreateCondBr(B.CreateICmpEQ(Next, B.getInt64(Iterations)), After,
                            Header),
             R.TheLoop->getLoopID(), /*MayUnroll=*/false);
  B.SetInsertPoint(After);
  return Values;
}

} // namespace lanewise
