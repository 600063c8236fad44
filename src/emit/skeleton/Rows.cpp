#include "emit/skeleton/Rows.h"
#include "emit/arm/Branches.h"
#include "legal/Tiling.h"

using namespace llvm;

namespace lanewise {
namespace {

class RowLoops : RowJob {
public:
  RowLoops(RowJob Job, RowRange Top,
           function_ref<void(const TilePlace &, Value *)> Lanes)
      : RowJob(Job), P(E.P), Top(Top), Lanes(Lanes) {
    Place.Iterations.resize(P.Nested->Loops.Loops.size());
  }
  void emit();

private:
  RowRange rangeOf(unsigned Level) {
    return Level == 0
               ? Top
               : RowRange{B.getInt64(0), E.Once.expand(P.loopAt(Level).Count)};
  }
  Value *lengthOf(RowRange Some) {
    return isFromStart(Some) ? Some.End : B.CreateSub(Some.End, Some.Begin);
  }
  bool isFromStart(RowRange Some) { return Some.Begin == B.getInt64(0); }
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
  void emitRagged(Value *Length);
  Value *innerBlockSize(uint64_t Usual);

  const Plan &P;
  RowRange Top;
  function_ref<void(const TilePlace &, Value *)> Lanes;
  TilePlace Place;
};

} // namespace

void RowLoops::inBlocks(unsigned Level, Value *Size,
                        function_ref<void(Value *, Value *)> Inside) {
  RowRange All = rangeOf(Level);
  if (!Size)
    return Inside(isFromStart(All) ? nullptr : All.Begin, lengthOf(All));
  forEach({All.Begin, All.End, Size}, "lw.block", [&](Value *First) {
    Inside(First, B.CreateBinaryIntrinsic(Intrinsic::umin,
                                          B.CreateSub(All.End, First), Size));
  });
}

void RowLoops::emitAround(ArrayRef<unsigned> Levels, Value *Length) {
  if (Levels.empty())
    return Lanes(Place, Length);
  unsigned Rows = Levels.size() == 1 ? S.Rows : 1;
  auto [Begin, End] = rangeOf(Levels[0]);
  Value *Step = B.getInt64(Rows);
  auto From = [&](Value *First, unsigned Together) {
    Place.Iterations[Levels[0]] = First;
    Place.Rows = Together;
    emitAround(Levels.drop_front(), Length);
  };
  if (Rows == 1)
    return forEach({Begin, End, Step}, "lw.row",
                   [&](Value *Row) { From(Row, 1); });
  if (overlapsRows(P, S, Repeatable)) {
    Value *Last = B.CreateSub(End, Step);
    return forEach({Begin, End, Step}, "lw.rows", [&](Value *Row) {
      From(B.CreateBinaryIntrinsic(Intrinsic::umin, Row, Last), Rows);
    });
  }
  Value *Whole = B.CreateSub(End, B.CreateURem(lengthOf({Begin, End}), Step));
  emitIf(B, E.Code, B.CreateICmpNE(Whole, Begin), "lw.rows.ph", [&] {
    forEach({Begin, Whole, Step}, "lw.rows",
            [&](Value *Row) { From(Row, Rows); });
  });
  emitIf(B, E.Code, B.CreateICmpNE(Whole, End), "lw.row.ph", [&] {
    forEach({Whole, End, B.getInt64(1)}, "lw.row",
            [&](Value *Row) { From(Row, 1); });
  });
}

/// A tile runs the iterations that all its rows have. Each row runs its others
/// alone: before those if the rows get shorter, and else after them.
void RowLoops::emitRagged(Value *Length) {
  const NestLoop &Own = P.loopAt(P.LaneLevel);
  bool Grows = Own.Growth > 0;
  Value *Zero = B.getInt64(0), *One = B.getInt64(1),
        *FirstEnd = B.CreateAdd(E.Once.expand(Own.FirstLast), One),
        *Block = Place.Origin ? Place.Origin : Zero;
  auto Run = [&](Value *Row, unsigned Rows, Value *From, Value *To,
                 Value *IsWanted) {
    From = B.CreateBinaryIntrinsic(Intrinsic::smax, From, Block);
    To = B.CreateBinaryIntrinsic(Intrinsic::smin, To,
                                 B.CreateAdd(Block, Length));
    emitIf(B, E.Code, B.CreateAnd(B.CreateICmpSLT(From, To), IsWanted),
           "lw.span", [&] {
             Place.Iterations[0] = Row;
             Place.Rows = Rows;
             Place.Origin = From;
             Lanes(Place, B.CreateSub(To, From));
           });
  };
  auto EndOf = [&](Value *Row) {
    return Grows ? B.CreateAdd(FirstEnd, Row) : FirstEnd;
  };
  Value *Step = B.getInt64(S.Rows);
  forEach({Top.Begin, Top.End, Step}, "lw.rows", [&](Value *First) {
    if (S.Rows == 1)
      return Run(First, 1, Grows ? Zero : First, EndOf(First), B.getTrue());
    Value *Next = B.CreateAdd(First, Step),
          *IsFull = B.CreateICmpULE(Next, Top.End);
    Value *From = Grows ? Zero : B.CreateSub(Next, One), *To = EndOf(First);
    Value *Edge =
        Grows
            ? B.CreateSelect(IsFull, To, Zero)
            : B.CreateSelect(IsFull,
                             B.CreateBinaryIntrinsic(Intrinsic::smin, From, To),
                             To);
    if (Grows)
      Run(First, S.Rows, From, To, IsFull);
    forEach(
        {First, B.CreateBinaryIntrinsic(Intrinsic::umin, Next, Top.End), One},
        "lw.row", [&](Value *Row) {
          Run(Row, 1, Grows ? Edge : Row, Grows ? EndOf(Row) : Edge,
              B.getTrue());
        });
    if (!Grows)
      Run(First, S.Rows, From, To, IsFull);
  });
}

/// Rows that are a multiple of a page apart share one set of the cache. A tile
/// that is no wider than a line then goes down only as many as the set holds.
Value *RowLoops::innerBlockSize(uint64_t Usual) {
  constexpr int64_t Line = 64, SetBytes = 4096;
  constexpr uint64_t FewRows = 8;
  const InnerLoop &L = P.Inner[0];
  SmallSetVector<const SCEV *, 2> Strides;
  for (NodeId Id : P.liveNodes())
    if (const Node &N = P[Id]; N.isAccess() && L.holds(N) && N.Form.Start &&
                               P.isContiguous(Id) &&
                               P.bytesOf(Id) * S.Lanes * S.Unroll <= Line &&
                               !isa<SCEVConstant>(N.Steps[L.Level]))
      Strides.insert(N.Steps[L.Level]);
  Value *Size = B.getInt64(Usual);
  for (const SCEV *Stride : Strides)
    Size = B.CreateSelect(
        B.CreateIsNull(B.CreateAnd(E.Once.expand(Stride), SetBytes - 1)),
        B.getInt64(std::min(Usual, FewRows)), Size);
  return Size;
}

void RowLoops::emit() {
  Blocking Sizes = Blocking::of(E.A, P, S);
  auto BlocksOfLanes = [&] {
    inBlocks(P.LaneLevel,
             Sizes.OfLanes ? E.Once.expand(Sizes.OfLanes) : nullptr,
             [&](Value *First, Value *Length) {
               Place.Origin = First;
               P.isRagged() ? emitRagged(Length) : emitAround(P.Around, Length);
             });
  };
  if (P.Inner.empty() || P.Inner[0].Level >= P.Band)
    return BlocksOfLanes();
  inBlocks(P.Inner[0].Level,
           Sizes.OfInside ? innerBlockSize(Sizes.OfInside) : nullptr,
           [&](Value *First, Value *Length) {
             Place.InnerBegin = First;
             Place.InnerEnd = First ? B.CreateAdd(First, Length) : nullptr;
             BlocksOfLanes();
           });
}

void emitRows(RowJob Job, RowRange Top,
              function_ref<void(const TilePlace &, Value *)> Lanes) {
  RowLoops(Job, Top, Lanes).emit();
}

} // namespace lanewise
