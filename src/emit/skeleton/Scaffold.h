// What the skeletons are built from: branches, and loops of bodies.
#pragma once

#include "emit/arm/Branches.h"
#include "emit/skeleton/Rows.h"
#include "emit/skeleton/Skeleton.h"
#include "legal/Granules.h"

namespace lanewise {

class Scaffold {
protected:
  Scaffold(const Analyses &A, const Blueprint &What, Arm &Code)
      : P(What.P), S(What.S), G(What.G), Taken(What.Taken), Code(Code),
        Once(A, P, Code), Carried(A, P, Code, Once, S.Lanes),
        E{A, P, What.Order, Code, Once, Carried, What.CountBodies},
        B(A.F.getContext()) {
    B.SetCurrentDebugLocation(P.Where->location());
  }

  llvm::Value *constant(int64_t Number) { return B.getInt64(Number); }
  llvm::Value *roundDown(llvm::Value *V, unsigned Multiple) {
    return B.CreateAnd(V, constant(-int64_t{Multiple}));
  }
  void when(llvm::Value *Test, const llvm::Twine &Name,
            llvm::function_ref<void()> Then) {
    emitIf(B, Code, Test, Name, Then);
  }
  /// Leaves the counts that the plan does not take to LLVM's code.
  void declineOtherCounts();
  /// Those of them that are cheap to tell, before anything is loaded.
  void declineShortCountsEarly();
  /// Leaves the region to LLVM's code unless all its guards pass.
  void bailIfGuardsFail();
  /// What \p Id was in the last iteration so far, whose number is \p Last.
  llvm::Value *lastValue(NodeId Id, llvm::Value *Last);
  void emitFinalStores(llvm::Value *Last);
  /// Whether the one store may wait for the loads of later iterations.
  bool storeMayWait() const {
    return G.InputsStay && G.size() == 0 && P.Effects.size() == 1;
  }

  /// From Begin to End, which is a whole number of trips away, or none.
  struct Span {
    llvm::Value *Begin, *End;
    unsigned Lanes, Copies;
    bool RunsOnce = false;
    /// Called with the first iteration of each trip of a real loop.
    llvm::function_ref<void(llvm::Value *)> BeforeTrip;
  };
  /// Called for a trip that has a stop, before the loop is left: with its first
  /// iteration, and the mask of the stops.
  using OnStop = llvm::function_ref<void(llvm::Value *, llvm::Value *)>;
  void emitLoop(Span Range, OnStop Stopped = {});

  const Plan &P;
  const Shape &S;
  const Guards &G;
  CountRange Taken;
  Arm &Code;
  Setup Once;
  CarryState Carried;
  Emission E;
  Builder B;
  TilePlace Place;

private:
  void emitTrip(Span Range, llvm::Value *First, VectorLoop *Loop,
                llvm::BasicBlock *After, OnStop Stopped);
  void emitPrefetches(llvm::Value *First, unsigned Iterations);
};

/// The skeleton of a loop that runs from start to end in vectors.
void emitWhole(const Analyses &A, const Blueprint &What, Arm &Code);
using Bindings = llvm::ArrayRef<std::pair<const llvm::SCEV *, llvm::Value *>>;
/// The loops of that skeleton alone, for some rows of one part of a nest. They
/// continue \p From, and end in the returned block.
llvm::BasicBlock *emitPart(const Analyses &A, const Blueprint &What, Arm &Code,
                           llvm::BasicBlock *From, RowRange Rows,
                           Bindings Buffers);
/// The skeleton of a loop that takes turns with scalar code.
void emitStrips(const Analyses &A, const Blueprint &What, Arm &Code);
/// The skeleton of a nest whose rows end in scalar code.
void emitTriangles(const Analyses &A, const Blueprint &What, Arm &Code);

} // namespace lanewise
