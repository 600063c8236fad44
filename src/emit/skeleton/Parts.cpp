#include "emit/skeleton/Parts.h"
#include "emit/skeleton/Scaffold.h"
#include "plan/NestParts.h"
#include <numeric>

using namespace llvm;

namespace lanewise {
namespace {

class Parts : RowJob {
public:
  Parts(RowJob Job, function_ref<void(RowRange)> Own)
      : RowJob(Job), Others(*E.P.otherParts()), Own(Own),
        Whole(E.P.Nested->whole().Loops) {}
  void emit();

private:
  auto others() const {
    return concat<const NestPart>(Others.Before, Others.After);
  }
  unsigned rowsInTurn() const;
  void skipOtherLoops(const NestFacts &Facts, ValueToValueMapTy &Copies);
  void emitScalar(const NestFacts &Facts, RowRange Rows);
  void emitOther(const NestPart &Part, RowRange Rows);
  void emitTurn(RowRange Rows);

  const OtherParts &Others;
  function_ref<void(RowRange)> Own;
  const Nest &Whole;
  /// For each value that is handed over, where the nest's first row would be.
  SmallVector<std::pair<const SCEV *, Value *>, 1> Buffers;
};

} // namespace

/// A whole number of every part's tiles.
unsigned Parts::rowsInTurn() const {
  auto HeightOf = [](const Plan &P, const Shape &Tile) {
    return P.LaneLevel == 0                     ? Tile.Lanes * Tile.Unroll
           : ArrayRef(P.Around) == ArrayRef{0U} ? Tile.Rows
                                                : 1;
  };
  unsigned Multiple = HeightOf(E.P, S);
  for (const NestPart &Part : others())
    if (Part.InLanes)
      Multiple = std::lcm(Multiple, HeightOf(*Part.InLanes, Part.S));
  return alignTo(Others.RowsInTurn, Multiple);
}

void Parts::skipOtherLoops(const NestFacts &Facts, ValueToValueMapTy &Copies) {
  auto CopyOf = [&](BasicBlock *Block) {
    return cast<BasicBlock>(Copies[Block]);
  };
  for (Loop *L : drop_begin(map_range(
           Whole.Loops, [](const NestLoop &Some) { return Some.Source; }))) {
    if (is_contained(Facts.Loops.Blocks, L->getHeader())) {
      markAsDone(CopyOf(L->getLoopLatch())->getTerminator(), L->getLoopID(),
                 /*MayUnroll=*/true);
    } else if (is_contained(Facts.Loops.Blocks, L->getLoopPreheader())) {
      SmallVector<Loop::Edge> Exits;
      L->getExitEdges(Exits);
      erase_if(Exits,
               [&](Loop::Edge Way) { return Whole.Skipped.contains(Way); });
      BasicBlock *Before = CopyOf(L->getLoopPreheader());
      CopyOf(L->getHeader())
          ->removePredecessor(Before, /*KeepOneInputPHIs=*/true);
      Before->getTerminator()->setSuccessor(0, CopyOf(Exits[0].second));
    }
  }
}

/// A copy of the nest, without what only the other parts need.
void Parts::emitScalar(const NestFacts &Facts, RowRange Rows) {
  const Loop &Top = *Whole.Loops[0].Source;
  ValueToValueMapTy Copies;
  BasicBlock *Before = B.GetInsertBlock();
  Copies[Top.getLoopPreheader()] = Before;
  E.Code.copyBlocks(Copies);
  auto *Header = cast<BasicBlock>(Copies[Top.getHeader()]),
       *Latch = cast<BasicBlock>(Copies[Top.getLoopLatch()]);
  for (PHINode &Phi : Top.getHeader()->phis()) {
    NestForm Form = Whole.formOf(&Phi, Phi).value();
    cast<PHINode>(Copies[&Phi])
        ->setIncomingValueForBlock(
            Before, E.Once.evaluate(B, {Form.Base, Form.Steps[0]}, Rows.Begin));
  }
  B.CreateBr(Header);

  PHINode *Row = PHINode::Create(B.getInt64Ty(), 2, "lw.row", Header->begin());
  auto GoTo = [&](const HandOver &One) {
    auto *Copy = cast<Instruction>(Copies[One.Value]);
    B.SetInsertPoint(Copy->getInsertionPointAfterDef().value());
    return B.CreateGEP(Copy->getType(), E.Once.expand(One.Buffer), Row);
  };
  for (const HandOver &One : Facts.Slice->Sends)
    B.CreateStore(Copies[One.Value], GoTo(One));
  SmallVector<Instruction *> Omitted;
  for (BasicBlock *Block : Whole.Blocks)
    for (Instruction &I : *Block)
      if (auto *Copy = cast<Instruction>(Copies[&I]); Facts.omits(&I))
        Omitted.push_back(Copy);
      else // A scope may hold for one row, and the parts now mix those.
        Copy->setMetadata(LLVMContext::MD_alias_scope, nullptr);
  for (const HandOver &One : Facts.Slice->Receives) {
    Value *Address = GoTo(One);
    Copies[One.Value]->replaceAllUsesWith(
        B.CreateLoad(One.Value->getType(), Address));
  }
  for (Instruction *I : Omitted) {
    if (!I->use_empty())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
  skipOtherLoops(Facts, Copies);

  BasicBlock *After = E.Code.addBlock("lw.part.end");
  Latch->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Latch);
  Value *Next = B.CreateNUWAdd(Row, B.getInt64(1));
  Row->addIncoming(Rows.Begin, Before);
  Row->addIncoming(Next, Latch);
  markAsDone(B.CreateCondBr(B.CreateICmpNE(Next, Rows.End), Header, After),
             Top.getLoopID(), /*MayUnroll=*/true);
  B.SetInsertPoint(After);
}

void Parts::emitOther(const NestPart &Part, RowRange Rows) {
  if (!Part.InLanes)
    return emitScalar(*Part.Facts, Rows);
  Schedule Order = Schedule::of(E.A, *Part.InLanes).value();
  B.SetInsertPoint(emitPart(
      E.A, {*Part.InLanes, Order, Part.S, {.InputsStay = false}, E.CountBodies},
      E.Code, B.GetInsertBlock(), Rows, Buffers));
}

void Parts::emitTurn(RowRange Rows) {
  for (const NestPart &Part : Others.Before)
    emitOther(Part, Rows);
  Own(Rows);
  for (const NestPart &Part : Others.After)
    emitOther(Part, Rows);
}

void Parts::emit() {
  Value *Count = E.Once.expand(Whole.Loops[0].Count), *Zero = B.getInt64(0);
  if (!Others.RowsInTurn)
    return emitTurn({Zero, Count});

  // The last turn also takes the rows that are left over.
  int64_t Least = rowsInTurn(), Bytes = 0;
  SmallMapVector<const SCEV *, std::pair<Type *, int64_t>, 1> Places;
  auto MakeRoom = [&](const NestFacts &Facts) {
    for (const HandOver &One : Facts.Slice->Sends)
      if (Type *Ty = One.Value->getType();
          Places.try_emplace(One.Buffer, Ty, Bytes).second)
        Bytes += static_cast<int64_t>(
            alignTo(2 * Least * Ty->getScalarSizeInBits() / 8, 16));
  };
  MakeRoom(*E.P.Nested);
  for (const NestPart &Part : others())
    MakeRoom(*Part.Facts);
  AllocaInst *Scratch = Bytes ? E.Code.addScratch(Bytes) : nullptr;
  if (Scratch)
    B.CreateLifetimeStart(Scratch);

  Value *Step = B.getInt64(Least);
  Value *Starts = B.CreateBinaryIntrinsic(
      Intrinsic::smax, B.CreateSub(Count, B.getInt64(Least - 1)),
      B.getInt64(1));
  emitCounted(
      B, E.Code, {Zero, Starts, Step}, "lw.turn", [&](Value *Begin) -> Value * {
        Value *Next = B.CreateAdd(Begin, Step);
        Value *End = B.CreateBinaryIntrinsic(
            Intrinsic::umin, Count,
            B.CreateSelect(B.CreateICmpULT(Next, Starts), Next, Count));
        for (auto [Buffer, Place] : Places) {
          Buffers.emplace_back(
              Buffer,
              B.CreateGEP(Place.first,
                          B.CreatePtrAdd(Scratch, B.getInt64(Place.second)),
                          B.CreateNeg(Begin)));
          E.Once.bind(Buffer, Buffers.back().second);
        }
        emitTurn({Begin, End});
        return nullptr;
      });
  if (Scratch)
    B.CreateLifetimeEnd(Scratch);
}

void emitParts(RowJob Job, function_ref<void(RowRange)> Own) {
  Parts(Job, Own).emit();
}

} // namespace lanewise
