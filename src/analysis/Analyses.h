// LLVM's analyses of the function at hand, and the machine it will run on.
#pragma once

#include "analysis/Frequencies.h"
#include "analysis/PointerIntrinsics.h"
#include "target/Target.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

namespace lanewise {

struct Analyses {
  llvm::Function &F;
  llvm::LoopInfo &LI;
  llvm::DominatorTree &DT;
  llvm::ScalarEvolution &SE;
  llvm::AAResults &AA;
  llvm::AssumptionCache &AC;
  const llvm::TargetLibraryInfo &TLI;
  const PointerIntrinsics &Identities;
  const Target &Machine;
  Frequencies Observed;
  /// The program is to run under a tool like Valgrind.
  bool IsWatched = false;

  /// Counts, strides and offsets all have this type.
  llvm::IntegerType *indexType() const {
    return llvm::Type::getInt64Ty(F.getContext());
  }
  const llvm::SCEV *constant(int64_t Value) const {
    return SE.getConstant(indexType(), Value, /*isSigned=*/true);
  }
  /// Whether a tool would report a read that the source does not make, be it
  /// inside an object: a program may poison any part of one.
  bool checksReads() const {
    using llvm::Attribute;
    return IsWatched || llvm::any_of(std::array{Attribute::SanitizeAddress,
                                                Attribute::SanitizeHWAddress,
                                                Attribute::SanitizeMemTag},
                                     [&](Attribute::AttrKind Kind) {
                                       return F.hasFnAttribute(Kind);
                                     });
  }
};

/// x86 keeps the address spaces from 256 up for segments and short pointers.
inline bool isSpecialPointer(const llvm::Type *Ty) {
  return Ty->isPointerTy() && Ty->getPointerAddressSpace() >= 256;
}

/// The value of \p S, if it is a constant small enough that sums and products
/// of a few such cannot overflow.
inline std::optional<int64_t> smallConstant(const llvm::SCEV *S) {
  const auto *Constant = llvm::dyn_cast_if_present<llvm::SCEVConstant>(S);
  if (!Constant || !Constant->getAPInt().isSignedIntN(44))
    return std::nullopt;
  return Constant->getAPInt().getSExtValue();
}

} // namespace lanewise
