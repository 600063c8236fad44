// A copy of a nest for one small count, in a function of its own:
//
//   for (f ...)                          if (n != 2) decline;
//     for (c = 0; c < n; c++)      =>    for (f ...) {
//       *out++ = in[c][f];                 out[2 * f] = in[0][f];
//                                          out[2 * f + 1] = in[1][f];
//                                        }
//
// That is the loop that LLVM would have handed us for a constant count, so
// every strategy applies to it. With a plan in the loop's place, the function
// is an arm for the nest. A single loop is copied for a stride in the same way.
#pragma once

#include "analysis/Cases.h"
#include "contest/Sites.h"
#include "emit/arm/Arm.h"

namespace lanewise {

class UnrolledNest {
public:
  /// Leaves the function of \p Nest as it is.
  UnrolledNest(const Analyses &A, const Region &Nest, const Case &Given,
               const Options &Opts, llvm::FunctionAnalysisManager &FAM);
  ~UnrolledNest();
  UnrolledNest(const UnrolledNest &) = delete;
  UnrolledNest &operator=(const UnrolledNest &) = delete;

  /// Whether the copy has become a single loop. The rest needs that.
  bool isOneLoop() const { return Single.TheLoop != nullptr; }
  const Analyses &analyses() const { return Own.value().analyses(); }
  const Region &loop() const { return Single; }
  /// What \p Own is in the nest's function, if it is an input, a load or an
  /// invariant. Else null.
  llvm::Value *originalOf(const llvm::Value &Own) const;

  /// The arm for the nest, given one for loop(). What that declines goes
  /// to the loop itself if it \p KeepsLoop, and is else declined.
  std::unique_ptr<Arm> finish(std::unique_ptr<Arm> OfLoop, bool KeepsLoop);

private:
  void markDistinctArrays(const Analyses &A) const;
  void markRanges(const Analyses &A, const llvm::Loop &Nest) const;
  bool unrollInnerLoops(const Options &Opts, const Target &Machine);
  void forgetAnalyses();

  llvm::FunctionAnalysisManager &FAM;
  std::unique_ptr<Arm> Code;
  std::optional<Sites> Own;
  Region Single;
};

} // namespace lanewise
