// What a loop keeps when it is vectorized, unrolled or built by another
// compiler, and so what it can be recognized by.
#pragma once

#include "cost/Scenario.h"
#include "llvm/Analysis/LoopInfo.h"
#include <map>
#include <set>
#include <string>

namespace lanewise {

using Names = std::set<std::string>;

/// The share of the names in either set that are in both.
double overlap(const Names &First, const Names &Second);

struct Traits {
  /// The source positions of its accesses and arithmetic, with and without the
  /// calls that they were inlined through. Empty without debug information, and
  /// for a loop that is all one macro.
  Names Places, OwnPlaces;
  /// The arrays that it goes through, as arrayName() calls them.
  Names Reads, Writes;
  /// For each kind of operation on data, the lanes of it in one trip.
  std::map<std::string, double> Work;
  /// The functions that it calls and that might have been inlined.
  Names Callees;

  static Traits of(const llvm::Loop &L,
                   llvm::ArrayRef<llvm::BasicBlock *> Blocks);

  /// The kinds of Work that no way of compiling a loop adds or removes.
  Names floatWork() const;
  /// From 0 to 1, by all but the places.
  double likeness(const Traits &Other) const;
  void include(const Traits &Other);
};

/// Loops with less in common than this are not taken for each other.
constexpr double LeastLikeness = 0.4;

/// A name for what \p Address points into that other builds agree on. Empty if
/// there is none, as for a buffer on the stack.
std::string arrayName(const llvm::Value *Address);

/// Demangled, and without the numbers that differ from build to build.
std::string portableName(llvm::StringRef Symbol);

/// What a trip adds to \p Phi, of the header of \p L, if it is a counter.
std::optional<int64_t> counterStep(const llvm::PHINode &Phi,
                                   const llvm::Loop &L,
                                   const Seeds &Given = {});

/// The lanes that \p I works on.
unsigned lanesWorkedOn(const llvm::Instruction &I);

/// Whether \p I is a gather or a scatter.
bool isIndexedAccess(const llvm::Instruction &I);

} // namespace lanewise
