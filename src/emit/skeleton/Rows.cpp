#include "emit/skeleton/Rows.h"
#include "emit/arm/Branches.h"
#include "legal/Tiling.h"

using namespace llvm;

namespace lanewise {
namespace {

class RowLoops : RowJob {
public:
  RowLoops(RowJob Job, function_ref<void(const TilePlace &, Value *)> Lanes)
      : RowJob(Job), P(E.P), Lanes(Lanes) {
    Place.Iterations.resize(P.Nested->Loops.Loops.size());
  }
  void emit();

private:
  Value *countOf(unsigned Level) {
    return E.Once.expand(P.loopAt(Level).Count);
  }
  void forEach(Counter Range, const Twine &Name,
               function_ref<void(Value *)> Trip) {
    emitCounted(B, E.Code, Range, Name, [&](Value *Number) -> Value * {
      Trip(Number);
      return nullptr;
    });
  }
  /// Calls \p Inside with each block's first iteration and its length.
  void inBlocks(unsigned Level, Value *Size,
                function_ref<void(Value *, Value *)> Inside);
  void emitAround(ArrayRef<unsigned> Levels, Value *Length);

  const Plan &P;
  function_ref<void(const TilePlace &, Value *)> Lanes;
  TilePlace Place;
};

} // namespace

void RowLoops::inBlocks(unsigned Level, Value *Size,
                        function_ref<void(Value *, Value *)> Inside) {
  Value *Count = countOf(Level);
  if (!Size)
    return Inside(nullptr, Count);
  forEach({B.getInt64(0), Count, Size}, "lw.block", [&](Value *First) {
    Inside(First, B.CreateBinaryIntrinsic(Intrinsic::umin,
                                          B.CreateSub(Count, First), Size));
  });
}

void RowLoops::emitAround(ArrayRef<unsigned> Levels, Value *Length) {
  if (Levels.empty())
    return Lanes(Place, Length);
  unsigned Rows = Levels.size() == 1 ? S.Rows : 1;
  Value *Count = countOf(Levels[0]), *Zero = B.getInt64(0),
        *Step = B.getInt64(Rows);
  auto From = [&](Value *First, unsigned Together) {
    Place.Iterations[Levels[0]] = First;
    Place.Rows = Together;
    emitAround(Levels.drop_front(), Length);
  };
  if (Rows == 1)
    return forEach({Zero, Count, Step}, "lw.row",
                   [&](Value *Row) { From(Row, 1); });
  if (overlapsRows(P, S, Repeatable)) {
    Value *Last = B.CreateSub(Count, Step);
    return forEach({Zero, Count, Step}, "lw.rows", [&](Value *Row) {
      From(B.CreateBinaryIntrinsic(Intrinsic::umin, Row, Last), Rows);
    });
  }
  Value *Whole = B.CreateSub(Count, B.CreateURem(Count, Step));
  emitIf(B, E.Code, B.CreateIsNotNull(Whole), "lw.rows.ph", [&] {
    forEach({Zero, Whole, Step}, "lw.rows",
            [&](Value *Row) { From(Row, Rows); });
  });
  emitIf(B, E.Code, B.CreateICmpNE(Whole, Count), "lw.row.ph", [&] {
    forEach({Whole, Count, B.getInt64(1)}, "lw.row",
            [&](Value *Row) { From(Row, 1); });
  });
}

void RowLoops::emit() {
  if (!P.Nested->Preamble.empty()) {
    BasicBlock *Prepared = E.Code.addBlock("lw.prepared");
    E.Code.runWithout(*P.loopAt(1).Source, B.GetInsertBlock(), Prepared);
    B.SetInsertPoint(Prepared);
  }
  Blocking Sizes = Blocking::of(E.A, P, S);
  auto BlocksOfLanes = [&] {
    inBlocks(P.LaneLevel,
             Sizes.OfLanes ? E.Once.expand(Sizes.OfLanes) : nullptr,
             [&](Value *First, Value *Length) {
               Place.Origin = First;
               emitAround(P.Around, Length);
             });
  };
  if (!Sizes.OfInside)
    return BlocksOfLanes();
  inBlocks(P.Inner[0].Level, B.getInt64(Sizes.OfInside),
           [&](Value *First, Value *Length) {
             Place.InnerBegin = First;
             Place.InnerEnd = B.CreateAdd(First, Length);
             BlocksOfLanes();
           });
}

void emitRows(RowJob Job,
              function_ref<void(const TilePlace &, Value *)> Lanes) {
  RowLoops(Job, Lanes).emit();
}

} // namespace lanewise
