// Instructions to nodes. What differs between a loop, a nest and a block is
// left to the class for each.
#pragma once

#include "analysis/LocalArrays.h"
#include "analysis/MathCalls.h"
#include "lift/Predication.h"
#include <map>

namespace lanewise {

class Lifter {
public:
  virtual ~Lifter() = default;

protected:
  Lifter(const Analyses &A, const Region &R)
      : A(A), Masks(A, P, [this](llvm::Value *V) { return nodeOf(V); }) {
    P.Where = &R;
  }

  virtual bool isInvariant(const llvm::Value *V) const = 0;
  /// The lanes in which \p Block runs.
  virtual NodeId maskOf(llvm::BasicBlock *Block) = 0;
  /// Gives \p N the form of \p V, if it has one. \p N is an access with the
  /// address \p V, or an induction.
  virtual bool findForm(Node &N, llvm::Value *V) = 0;
  virtual NodeId addAccess(Node N) = 0;
  /// A phi of a loop's header that has no form.
  virtual NodeId addCarried(llvm::PHINode &Phi) = 0;
  virtual llvm::Expected<NodeId> liftIdentity(llvm::CallInst &Call,
                                              unsigned /*Argument*/) {
    return refuse(Reason::OpaqueCall, &Call);
  }

  /// One value for all the invariants that are known to be equal.
  virtual llvm::Value *originalOf(llvm::Value *V) const { return V; }

  NodeId nodeOf(llvm::Value *V) {
    return isInvariant(V) ? P.input(originalOf(V)) : Lifted.at(V);
  }
  /// Lifts the instructions of \p Block, from \p First on.
  llvm::Error liftFrom(llvm::BasicBlock::iterator First);
  /// Gives the plan a carry for each phi of \p L's header that needs one, and
  /// its results.
  void connectResults(llvm::Loop &L, llvm::BasicBlock *Exit);
  using LocalElement = std::pair<const llvm::AllocaInst *, int64_t>;
  /// The elements of local arrays that outlive an iteration of \p L and that it
  /// may change. Each is then in Contents.
  llvm::Expected<llvm::SmallVector<LocalElement>>
  elementsCarriedBy(const llvm::Loop &L);

  const Analyses &A;
  Plan P;
  Predication Masks;
  llvm::DenseMap<llvm::Value *, NodeId> Lifted;
  /// As in Node.
  unsigned Stage = 0;
  LocalArrays Locals;
  /// Whether the plan may have calls that must be made in the source's order.
  bool KeepsCallsInOrder = false;
  /// What each local array holds so far, by offset. Other elements are zero.
  llvm::SmallDenseMap<const llvm::AllocaInst *, std::map<int64_t, NodeId>, 2>
      Contents;

private:
  llvm::Expected<NodeId> liftInstruction(llvm::Instruction &I);
  llvm::Expected<NodeId> liftAccess(llvm::Instruction &I, llvm::Type *Ty,
                                    unsigned Element = 0);
  llvm::Error liftSmallVector(llvm::Instruction &I, llvm::FixedVectorType *Ty);
  NodeId elementOf(llvm::Value *V, unsigned Element);
  llvm::Expected<NodeId> liftCall(llvm::CallInst &Call);
  llvm::Expected<NodeId> liftMathCall(llvm::CallInst &Call, MathKind Kind);
  NodeId liftOperation(llvm::Instruction &I, llvm::Intrinsic::ID Callee = 0);
  llvm::Expected<NodeId> liftCheckedPart(llvm::ExtractValueInst &Part);
  bool staysInOwnLoop(const llvm::Instruction &I) const;

  // LiftLocals.cpp
  /// Offsets that an access may have, each with the test for that, if any.
  using Places = llvm::SmallVector<std::pair<int64_t, NodeId>, 4>;
  std::optional<Places> placesOf(const Node &Access, llvm::AllocaInst &Array);
  llvm::Expected<NodeId> liftLocalAccess(const Node &Access,
                                         llvm::AllocaInst &Array);

  llvm::DenseMap<llvm::Value *, llvm::SmallVector<NodeId, 4>> Elements;
  unsigned Position = 0;
};

bool fitsInLane(llvm::Type *Ty);

} // namespace lanewise
