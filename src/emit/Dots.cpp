#include "emit/Dots.h"
#include "emit/Halves.h"
#include "emit/Primitives.h"
#include "plan/Streams.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {
namespace {

struct Term {
  Value *X, *Weight;
};

Feature instructionFor(const Value *X) {
  return X->getType()->isIntOrIntVectorTy(8) ? Feature::BytePairProductSum
                                             : Feature::PairProductSum;
}

/// Sums of pairs of products, in two halves.
class PairSums {
public:
  PairSums(Builder &B, Builder *Early, const Target &Machine)
      : B(B), Early(Early), Machine(Machine) {}

  Value *zipped(ArrayRef<Term> Terms);
  Value *slid(ArrayRef<Term> Terms, ArrayRef<bool> AreNeighbours);
  Value *inOneBlock(ArrayRef<Term> Terms);

private:
  void add(unsigned Half, Value *Pairs, Value *Weights) {
    Value *Sums =
        applyInBlocks(B, instructionFor(Pairs), Pairs, Weights, Machine);
    Halves[Half] = Halves[Half] ? B.CreateAdd(Halves[Half], Sums) : Sums;
  }
  /// Null unless both are splats.
  Value *alternate(Value *First, Value *Second, unsigned Lanes);

  Builder &B, *Early;
  const Target &Machine;
  std::array<Value *, 2> Halves{};
};

} // namespace

static Value *splatOfPair(Builder &B, Value *Low, Value *High, unsigned Lanes) {
  unsigned Bits = Low->getType()->getIntegerBitWidth();
  Type *Wide = B.getIntNTy(2 * Bits);
  Value *Above = B.CreateShl(B.CreateZExt(High, Wide), Bits);
  Value *Both = B.CreateOr(B.CreateZExt(Low, Wide), Above);
  return B.CreateBitCast(splat(B, Both, Lanes / 2),
                         withLanes(Low->getType(), Lanes));
}

Value *PairSums::alternate(Value *First, Value *Second, unsigned Lanes) {
  Value *Low = getSplatValue(First), *High = getSplatValue(Second);
  if (!Low || !High)
    return nullptr;
  if (unsigned Widest =
          Machine.widestIntegerBits() / Low->getType()->getIntegerBitWidth();
      Early && Lanes <= Widest)
    return slice(B, splatOfPair(*Early, Low, High, Widest), 0, Lanes);
  // It goes where the splats are, which is in front of the loop.
  Builder::InsertPointGuard Restore(B);
  auto *X = dyn_cast<Instruction>(First), *Y = dyn_cast<Instruction>(Second);
  if (!X || (Y && X->getParent() == Y->getParent() && X->comesBefore(Y)))
    std::swap(X, Y);
  if (X && (!Y || X->getParent() == Y->getParent()))
    B.SetInsertPoint(X);
  return splatOfPair(B, Low, High, Lanes);
}

/// The term after \p Index, or one that adds nothing.
static Term partnerOf(ArrayRef<Term> Terms, size_t Index) {
  Value *X = Terms[Index].X;
  return Index + 1 < Terms.size()
             ? Terms[Index + 1]
             : Term{X, Constant::getNullValue(X->getType())};
}

Value *PairSums::zipped(ArrayRef<Term> Terms) {
  for (size_t Index = 0; Index < Terms.size(); Index += 2) {
    Term First = Terms[Index], Second = partnerOf(Terms, Index);
    Value *Fixed = alternate(First.Weight, Second.Weight, lanesOf(First.X));
    for (bool IsHigh : {false, true}) {
      Value *Pairs = zipHalf(B, First.X, Second.X, IsHigh);
      add(IsHigh, Pairs,
          Fixed ? Fixed : zipHalf(B, First.Weight, Second.Weight, IsHigh));
    }
  }
  return joinHalves(B, Halves, Split::Low);
}

/// A vector of a sliding window already holds the pairs of the even lanes, and
/// the next one those of the odd lanes.
Value *PairSums::slid(ArrayRef<Term> Terms, ArrayRef<bool> AreNeighbours) {
  unsigned Lanes = lanesOf(Terms[0].X);
  Value *Zero = Constant::getNullValue(Terms[0].X->getType());
  for (size_t Index = 0; Index < Terms.size(); ++Index) {
    Term First = Terms[Index];
    if (Index + 1 < Terms.size() && AreNeighbours[Index + 1]) {
      Term Second = Terms[++Index];
      Value *Weights = alternate(First.Weight, Second.Weight, Lanes);
      add(0, First.X, Weights);
      add(1, Second.X, Weights);
    } else {
      add(0, First.X, alternate(First.Weight, Zero, Lanes));
      add(1, First.X, alternate(Zero, First.Weight, Lanes));
    }
  }
  return joinHalves(B, Halves, Split::Even);
}

Value *PairSums::inOneBlock(ArrayRef<Term> Terms) {
  unsigned Lanes = lanesOf(Terms[0].X),
           Block = BlockBits / Terms[0].X->getType()->getScalarSizeInBits();
  auto Zip = [&](Value *First, Value *Second) {
    SmallVector<int, 16> Mask = createInterleaveMask(Lanes, 2);
    Mask.resize(Block, PoisonMaskElem);
    return B.CreateShuffleVector(First, Second, Mask);
  };
  for (size_t Index = 0; Index < Terms.size(); Index += 2) {
    Term First = Terms[Index], Second = partnerOf(Terms, Index);
    Value *Fixed = alternate(First.Weight, Second.Weight, Block);
    Value *Pairs = Zip(First.X, Second.X);
    add(0, Pairs, Fixed ? Fixed : Zip(First.Weight, Second.Weight));
  }
  return slice(B, Halves[0], 0, Lanes);
}

static Value *sumOfProducts(Builder &B, ArrayRef<Term> Terms) {
  Type *Narrow = Terms[0].X->getType();
  unsigned Bits = Narrow->getScalarSizeInBits();
  Type *Wide = Narrow->getWithNewBitWidth(2 * Bits);
  Value *Sum = nullptr;
  for (auto [X, Weight] : Terms) {
    Value *Extended = B.CreateIntCast(X, Wide, /*isSigned=*/Bits > 8);
    Value *Product = B.CreateMul(Extended, B.CreateSExt(Weight, Wide));
    Sum = Sum ? B.CreateAdd(Sum, Product) : Product;
  }
  return Sum;
}

/// Sliding spares a pair its two zips, but a term alone costs it as much as a
/// pair.
static bool isWorthSliding(ArrayRef<bool> AreNeighbours) {
  size_t Groups = 0;
  for (size_t Index = 0; Index < AreNeighbours.size(); ++Index, ++Groups)
    Index += Index + 1 < AreNeighbours.size() && AreNeighbours[Index + 1];
  return 2 * Groups < 3 * divideCeil(AreNeighbours.size(), 2) &&
         AreNeighbours.size() > 2;
}

Value *emitDot(Builder &B, ArrayRef<Value *> Operands, const Target &Machine,
               ArrayRef<bool> AreNeighbours, Builder *Early) {
  SmallVector<Term> Terms;
  for (size_t Index = 0; Index < Operands.size(); Index += 2)
    Terms.push_back({Operands[Index], Operands[Index + 1]});
  unsigned Lanes = lanesOf(Operands[0]),
           Bits = Operands[0]->getType()->getScalarSizeInBits();
  if (Lanes == 1 || !isPowerOf2_32(Lanes) ||
      !Machine.has(instructionFor(Operands[0])))
    return sumOfProducts(B, Terms);
  PairSums Sums(B, Early, Machine);
  if (Lanes * Bits < BlockBits)
    return Sums.inOneBlock(Terms);
  if (isWorthSliding(AreNeighbours) &&
      all_of(Terms, [](Term Some) { return getSplatValue(Some.Weight); }))
    return Sums.slid(Terms, AreNeighbours);
  return Sums.zipped(Terms);
}

/// Whether \p Later in one iteration is \p Earlier in the next.
static bool slidesInto(const Analyses &A, const Plan &P, NodeId Earlier,
                       NodeId Later) {
  const Node &X = P[Earlier], &Y = P[Later];
  if (X.Kind != Y.Kind || X.Ty != Y.Ty || X.Members > 1 || Y.Members > 1 ||
      X.Mask != NoNode || Y.Mask != NoNode)
    return false;
  if (X.Kind == Op::Compute) {
    auto IsShared = [&](auto Two) {
      return std::get<0>(Two) == std::get<1>(Two) &&
             P[std::get<0>(Two)].Uniform;
    };
    return X.What.isSameAs(Y.What) && !X.What.isLibraryCall() &&
           all_of(drop_begin(zip(X.Operands, Y.Operands)), IsShared) &&
           slidesInto(A, P, X.Operands[0], Y.Operands[0]);
  }
  // No store may come between the two.
  auto ComesLater = [&](NodeId Id) {
    return all_of(P[Id].origins(), [&](Origin Store) {
      return Store.Position > X.origins().back().Position &&
             Store.Position > Y.origins().back().Position;
    });
  };
  return X.Kind == Op::Load && X.Form.Start && Y.Form.Start &&
         X.Form.Step == Y.Form.Step && X.Steps == Y.Steps &&
         X.Stage == Y.Stage && P.Rolled == 1 &&
         smallConstant(X.Form.Step) == P.bytesOf(Earlier) &&
         constantDistance(A, X.Form.Start, Y.Form.Start) ==
             P.bytesOf(Earlier) &&
         all_of(P.Effects, ComesLater);
}

SmallVector<bool> findNeighbours(const Analyses &A, const Plan &P,
                                 const Node &Dot) {
  SmallVector<bool> Found{false};
  for (size_t Index = 2; Index < Dot.Operands.size(); Index += 2)
    Found.push_back(P.Inner.empty() && slidesInto(A, P, Dot.Operands[Index - 2],
                                                  Dot.Operands[Index]));
  return Found;
}

} // namespace lanewise
