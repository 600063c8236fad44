// The guards on rows that a loop picks. Rows that are stored to must differ
// from all other rows, which is a test for each pair. But the rows of one
// matrix mostly lie together, so each is first held against the other's hull.
#include "emit/arm/Branches.h"
#include "emit/skeleton/GuardCode.h"
#include "emit/skeleton/NestShapes.h"

using namespace llvm;

namespace lanewise {
namespace {

struct Bytes {
  Value *Low, *High;
};

class RowGuards {
public:
  RowGuards(Setup &Once, Arm &Code, const Nest &N)
      : Once(Once), B(Once.B), Code(Code), N(N) {}

  void testEachRow(unsigned Level, ArrayRef<RangeGuard> Guards);
  void testEachPair(const RangeGuard &G);

private:
  Value *countOf(unsigned Level) { return Once.expand(N.Loops[Level].Count); }
  Bytes bytesOf(Interval Range, Value *Row) {
    Value *Low = Once.expandAt(B, Range.Low, Row);
    return {Low, Once.expandAt(B, Range.High, Row)};
  }
  Value *meet(Bytes X, Bytes Y) {
    // Signed, since an extent that overshoots may reach below address zero.
    Value *Before = B.CreateICmpSLT(X.Low, Y.High);
    return B.CreateFreeze(B.CreateAnd(Before, B.CreateICmpSLT(Y.Low, X.High)));
  }
  void forEach(Value *Begin, Value *End, function_ref<void(Value *)> Trip) {
    emitCounted(B, Code, {Begin, End, B.getInt64(1)}, "lw.row.guard",
                [&](Value *Row) -> Value * {
                  Trip(Row);
                  return nullptr;
                });
  }
  Value *areTooMany(const RangeGuard &G);

  Setup &Once;
  Builder &B;
  Arm &Code;
  const Nest &N;
};

} // namespace

void RowGuards::testEachRow(unsigned Level, ArrayRef<RangeGuard> Guards) {
  forEach(B.getInt64(0), countOf(Level), [&](Value *Row) {
    Once.bailIf(B.CreateOr(map_to_vector(Guards, [&](const RangeGuard &G) {
      Bytes First = bytesOf(G.First, Row);
      return meet(First, bytesOf(G.Second, Row));
    })));
  });
}

/// Whether testing every pair would take much of the nest's own time.
Value *RowGuards::areTooMany(const RangeGuard &G) {
  constexpr unsigned LeastWorkForPair = 8;
  Value *Work = deepestIterations(Once, N);
  Value *Partners = countOf(G.SecondRows.value());
  if (G.Window)
    Partners = B.CreateBinaryIntrinsic(Intrinsic::umin, Partners,
                                       B.getInt64(G.Window));
  // If a product wraps, the answer may be wrong, but either way is right.
  return B.CreateICmpULT(
      Work, B.CreateMul(B.CreateMul(Partners, B.getInt64(LeastWorkForPair)),
                        countOf(G.FirstRows.value())));
}

void RowGuards::testEachPair(const RangeGuard &G) {
  if (G.IsOfOneArray && G.Window == 1)
    return;
  Value *Zero = B.getInt64(0), *Partners = countOf(G.SecondRows.value()),
        *TooMany = areTooMany(G);
  Bytes Start = bytesOf(G.Second, Zero);
  Type *Ty = Start.Low->getType();
  Bytes Slots{Code.addSlot(Ty), Code.addSlot(Ty)};
  auto Hull = [&]() -> Bytes {
    Value *Low = B.CreateLoad(Ty, Slots.Low);
    return {Low, B.CreateLoad(Ty, Slots.High)};
  };
  auto Widen = [&](Bytes Old, Bytes New) {
    B.CreateStore(
        B.CreateSelect(B.CreateICmpSLT(New.Low, Old.Low), New.Low, Old.Low),
        Slots.Low);
    B.CreateStore(
        B.CreateSelect(B.CreateICmpSGT(New.High, Old.High), New.High, Old.High),
        Slots.High);
  };
  Widen(Start, Start);
  if (!G.IsOfOneArray)
    forEach(Zero, Partners, [&](Value *Row) {
      Bytes New = bytesOf(G.Second, Row);
      Widen(Hull(), New);
    });

  // Within one array, a row's partners are the rows before it.
  forEach(Zero, countOf(G.FirstRows.value()), [&](Value *Row) {
    Bytes Own = bytesOf(G.First, Row), Others = Hull();
    Value *IsAmong = meet(Own, Others);
    if (G.IsOfOneArray) {
      IsAmong = B.CreateAnd(IsAmong, B.CreateIsNotNull(Row));
      Widen(Others, Own);
    }
    emitIf(B, Code, IsAmong, "lw.row.among", [&] {
      markUnlikely(B.GetInsertBlock()->getSinglePredecessor()->getTerminator());
      Once.bailIf(TooMany);
      Value *Begin = Zero, *End = G.IsOfOneArray ? Row : Partners;
      if (G.Window) {
        Begin = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Row,
                                        B.getInt64(G.Window - 1));
        End = B.CreateBinaryIntrinsic(Intrinsic::umin, End,
                                      B.CreateAdd(Row, B.getInt64(G.Window)));
      }
      forEach(Begin, End, [&](Value *Other) {
        Once.bailIf(meet(Own, bytesOf(G.Second, Other)));
      });
    });
  });
}

void bailIfRowsConflict(Setup &Once, Arm &Code, const Plan &P,
                        const Guards &G) {
  if (!P.Nested)
    return;
  RowGuards Tests(Once, Code, P.Nested->whole().Loops);
  for (bool ComesFirst : {true, false}) {
    SmallMapVector<unsigned, SmallVector<RangeGuard, 2>, 1> ByLoop;
    for (const RangeGuard &Two : G.Ranges)
      if (Two.ComesFirst == ComesFirst &&
          Two.FirstRows.has_value() != Two.SecondRows.has_value())
        ByLoop[Two.FirstRows ? *Two.FirstRows : *Two.SecondRows].push_back(Two);
    for (const auto &[Level, Pairs] : ByLoop)
      Tests.testEachRow(Level, Pairs);
  }
  for (const RangeGuard &Two : G.Ranges)
    if (Two.FirstRows && Two.SecondRows)
      Tests.testEachPair(Two);
}

} // namespace lanewise
