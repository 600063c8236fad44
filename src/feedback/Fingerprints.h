// Names a region by what it computes, so that a plan file can find it again in
// a later build.
//
// Source lines, names of values, debug information and the code around the
// region play no part. Of a value from outside, only the type counts, and how
// often the region uses it.
#pragma once

#include "analysis/Statements.h"
#include <map>

namespace lanewise {

/// Never 0, which stands for no region.
using Fingerprint = uint64_t;

/// That of the version of \p Nest whose case has this \p Number.
Fingerprint ofVersion(Fingerprint Nest, unsigned Number);

/// Sixteen hexadecimal digits.
std::string spell(Fingerprint Print);

/// What the name of a trial copy adds to its function's.
constexpr llvm::StringLiteral StandInSuffix = ".lanewise.trial";

/// The symbol of \p F, without the suffixes that LTO and cloning add.
llvm::StringRef stableName(const llvm::Function &F);

/// Must see a function's regions in order, and before any is changed: those
/// that are alike are told apart by their order.
class Fingerprinter {
public:
  explicit Fingerprinter(const llvm::LoopInfo &Loops) : Loops(Loops) {}

  Fingerprint of(llvm::Loop *L);
  Fingerprint of(llvm::MemIntrinsic *Call);
  Fingerprint of(const Statements &Run);

private:
  Fingerprint hash(llvm::ArrayRef<const llvm::Instruction *> Code);

  const llvm::LoopInfo &Loops;
  std::map<uint64_t, uint64_t> TimesSeen;
};

} // namespace lanewise
