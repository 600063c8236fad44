// No LICM runs on an arm, and none could tell which loads the guards have made
// safe to move.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace lanewise {

/// Says that no store of the nest reaches \p Load, so that its rows may share
/// it.
void markAsUnwritten(llvm::Value &Load);

/// Moves vector work, and loads that are marked invariant, out of the loops
/// that they do not change in. The marks hold only inside the arm, so this
/// drops them.
void hoistInvariants(llvm::Function &Code);

} // namespace lanewise
