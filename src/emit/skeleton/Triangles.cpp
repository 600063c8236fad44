// A nest whose rows start in lanes and end in scalar code.
//
//   for each tile of rows
//     in lanes:     the iterations that its shortest row has, but one
//     scalar copy:  each row, with the inner loop starting from there
//   scalar copy:    the last rows
#include "emit/skeleton/Scaffold.h"

using namespace llvm;

namespace lanewise {
namespace {

class Triangles : Scaffold {
public:
  Triangles(const Analyses &A, const Blueprint &What, Arm &Code)
      : Scaffold(A, What, Code), Rows(S.Lanes * S.Unroll),
        Inner(P.loopAt(P.Inner[0].Level)) {}

  void emit();

private:
  Value *startRows(Value *First);
  void finishRows(Value *First, Value *Done);
  void resumeAt(Value *Row);
  Value *load(IRBuilder<> &At, AllocaInst *Slot) {
    return At.CreateLoad(Slot->getAllocatedType(), Slot);
  }

  unsigned Rows;
  const NestLoop &Inner;
  /// For a phi of the inner loop, a lane for each row. For one of the outer
  /// loop, its value between two tiles. Inductions have none.
  DenseMap<PHINode *, AllocaInst *> Slots;
};

} // namespace

/// Returns how many iterations of the inner loop the lanes have run.
Value *Triangles::startRows(Value *First) {
  Value *Done = B.CreateBinaryIntrinsic(
      Intrinsic::smax, B.CreateAdd(Once.expand(Inner.FirstLast), First),
      constant(0));
  when(B.CreateIsNotNull(Done), "lw.common", [&] {
    Place.InnerBegin = constant(0);
    Place.InnerEnd = Done;
    auto Windows = map_to_vector(seq(S.Unroll), [&](unsigned Copy) {
      return Window{B.CreateAdd(First, constant(int64_t{Copy} * S.Lanes)),
                    S.Lanes};
    });
    for (auto [Phi, Lanes] : Lockstep::emitForResults(E, B, Place, Windows))
      B.CreateStore(Lanes, Slots[Phi] = Code.addSlot(Lanes->getType()));
  });
  return Done;
}

void Triangles::resumeAt(Value *Row) {
  DenseMap<PHINode *, Value *> Values;
  for (auto [Phi, Id] : P.Phis)
    Values[Phi] = Slots.contains(Phi) ? load(B, Slots[Phi])
                                      : Once.evaluate(B, P[Id].Form, Row);
  Code.resume(B.GetInsertBlock(),
              [&](PHINode &Phi) { return Values.at(&Phi); });
}

void Triangles::finishRows(Value *First, Value *Done) {
  AllocaInst *Lane = Code.addSlot(B.getInt64Ty());
  B.CreateStore(constant(0), Lane);
  Code.startAnotherCopy(
      *Inner.Source,
      [&](IRBuilder<> &At, PHINode &Phi, Value *Start) -> Value * {
        if (AllocaInst *Slot = Slots.lookup(&Phi))
          return At.CreateSelect(
              At.CreateIsNull(Done), Start,
              At.CreateExtractElement(load(At, Slot), load(At, Lane)));
        auto IsOwn = [&](Result Some) { return Some.Phi == &Phi; };
        Value *Step = Once.expand(
            P[find_if(P.Results, IsOwn)->Value].Steps[P.Inner[0].Level]);
        Value *Travel =
            At.CreateMul(At.CreateTrunc(Done, Step->getType()), Step);
        return Start->getType()->isPointerTy() ? At.CreatePtrAdd(Start, Travel)
                                               : At.CreateAdd(Start, Travel);
      });
  resumeAt(First);
  Arm::Interruption Back = Code.interruptScalarCode(constant(Rows));
  IRBuilder<> AfterRow(Back.Block->getSinglePredecessor()->getTerminator());
  AfterRow.CreateStore(AfterRow.CreateAdd(load(AfterRow, Lane), constant(1)),
                       Lane);
  B.SetInsertPoint(Back.Block);
  for (auto [Phi, Id] : P.Phis)
    if (AllocaInst *Slot = Slots.lookup(Phi))
      B.CreateStore(Back.Next.at(Phi), Slot);
}

void Triangles::emit() {
  Once.loadEarly();
  declineOtherCounts();
  Value *Count = Once.expand(P.Count);
  Once.declineIf(Once.B.CreateICmpULE(Count, constant(Rows)));
  bailIfGuardsFail();
  B.SetInsertPoint(Once.finish());
  for (auto [Phi, Id] : P.Phis)
    if (P[Id].Kind != Op::Induction)
      B.CreateStore(
          Code.input(Phi->getIncomingValueForBlock(P.Where->Preheader)),
          Slots[Phi] = Code.addSlot(Phi->getType()));

  // The last row is left over, so that only its copy leaves the nest.
  Value *End = roundDown(B.CreateSub(Count, constant(1)), Rows);
  Place.Iterations.resize(P.Nested->Loops.Loops.size());
  emitCounted(B, Code, {constant(0), End, constant(Rows)}, "lw.tile",
              [&](Value *First) -> Value * {
                finishRows(First, startRows(First));
                return nullptr;
              });
  Code.startAnotherCopy();
  resumeAt(End);
}

void emitTriangles(const Analyses &A, const Blueprint &What, Arm &Code) {
  Triangles(A, What, Code).emit();
}

} // namespace lanewise
