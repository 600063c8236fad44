#include "analysis/PointerIntrinsics.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise {

std::optional<unsigned>
PointerIntrinsics::addressArgument(const Value *V) const {
  const auto *Call = dyn_cast<CallInst>(V);
  if (!Call || !Call->getCalledFunction() || !Call->getType()->isPointerTy())
    return std::nullopt;
  auto Entry = Table.find(Call->getCalledFunction()->getName());
  if (Entry == Table.end() || Entry->second >= Call->arg_size() ||
      !Call->getArgOperand(Entry->second)->getType()->isPointerTy())
    return std::nullopt;
  return Entry->second;
}

} // namespace lanewise
