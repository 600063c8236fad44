#include "analysis/Hints.h"
#include "analysis/Refusal.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

constexpr unsigned MostLanes = 64, MostUnroll = 16;

/// Whether a pragma asks for a transformation that only LLVM's passes make.
static bool needsStockPasses(const Loop &L) {
  for (StringRef Name : {"llvm.loop.vectorize.followup_all",
                         "llvm.loop.vectorize.followup_vectorized"})
    if (findOptionMDForLoop(&L, Name))
      return true;
  return getBooleanLoopAttribute(&L, "llvm.loop.vectorize.scalable.enable") ||
         hasDistributeTransformation(&L) == TM_ForcedByUser ||
         hasUnrollTransformation(&L) == TM_ForcedByUser;
}

Expected<Hints> Hints::of(const Loop &L) {
  Hints Result;
  Result.Lanes = getIntLoopAttribute(&L, "llvm.loop.vectorize.width");
  Result.Unroll = getIntLoopAttribute(&L, "llvm.loop.interleave.count");
  Result.MaskedTail =
      getOptionalBoolLoopAttribute(&L, "llvm.loop.vectorize.predicate.enable");
  std::optional<bool> Enable =
      getOptionalBoolLoopAttribute(&L, "llvm.loop.vectorize.enable");
  Result.Forced = Enable == true || Result.Lanes > 1;
  if (Enable == false || Result.Lanes == 1 ||
      (!Result.Forced && hasDisableAllTransformsHint(&L)))
    return refuse(Reason::DisabledByPragma);
  if ((Result.Lanes && !isPowerOf2_32(Result.Lanes)) ||
      (Result.Unroll && !isPowerOf2_32(Result.Unroll)) ||
      Result.Lanes > MostLanes || Result.Unroll > MostUnroll ||
      needsStockPasses(L))
    return refuse(Reason::UnsupportedPragma);
  return Result;
}

Error checkAttributes(const Function &F) {
  if (F.hasOptSize())
    return refuse(Reason::OptimizedForSize);
  if (F.hasFnAttribute(Attribute::StrictFP))
    return refuse(Reason::StrictFloat);
  if (F.hasFnAttribute(Attribute::NoImplicitFloat))
    return refuse(Reason::NoImplicitFloat);
  // The one takes whatever is frozen to be initialized, and the other sees no
  // access that is masked or wider than 16 bytes.
  if (F.hasFnAttribute(Attribute::SanitizeMemory) ||
      F.hasFnAttribute(Attribute::SanitizeThread))
    return refuse(Reason::Sanitized);
  return Error::success();
}

bool isDeclaredIndependent(const Loop &L) {
  // Clang also marks the loops that OpenMP deals out to threads, whose
  // iterations share the thread's own variables. Its pragmas that do vouch ask
  // for vectors too, and Julia's "@simd ivdep" has a mark of its own.
  auto HasJuliasMark = [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return I.hasMetadata(LLVMContext::MD_mem_parallel_loop_access);
    });
  };
  return L.isAnnotatedParallel() &&
         (getBooleanLoopAttribute(&L, "llvm.loop.vectorize.enable") ||
          any_of(L.blocks(), HasJuliasMark));
}

bool isAroundGrowth(const Loop &L) {
  return getBooleanLoopAttribute(&L, GrowthMark);
}

bool isVectorizerOutput(const Loop &L) {
  return getBooleanLoopAttribute(&L, "llvm.loop.isvectorized") ||
         getBooleanLoopAttribute(&L, FallbackMark);
}

} // namespace lanewise
