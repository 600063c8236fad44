// What a user can ask of the vectorizer, as LANEWISE_OPTIONS spells it.
#pragma once

#include "analysis/PointerIntrinsics.h"
#include "decide/Budget.h"
#include "plan/PlanName.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace lanewise {

enum class ReportFormat : uint8_t { Text, Json };

struct Options {
  /// force=PLAN: the cheapest legal plan whose name has these words.
  std::optional<PlanPattern> Force;
  /// force=random:SEED: a random legal plan of ours in every region.
  std::optional<uint64_t> RandomSeed;
  /// disable=WORD: no plan whose name has the word.
  llvm::SmallVector<std::string> Disabled;
  /// disable=all
  bool DisableAll = false;
  /// budget=STEPS, for each function.
  uint64_t Steps = Budget::DefaultSteps;
  /// bisect=BITS: only the regions whose names start so.
  std::optional<std::string> Bisect;
  /// pointer-intrinsic=NAME:ARGUMENT
  PointerIntrinsics Identities;
  /// explain=text|json: print each module's decisions to standard output.
  std::optional<ReportFormat> Explain;
  /// strict: an invalid arm is an error.
  bool Strict = false;
  /// count-bodies: count executed vector bodies in lanewise_vector_bodies.
  bool CountBodies = false;
  /// portable-ir: AVX-512 plans use only IR that an AVX2 machine can run.
  bool PortableIr = false;

  /// Reads options separated by commas or white space.
  static llvm::Expected<Options> parse(llvm::StringRef Text);
  /// Reads LANEWISE_OPTIONS.
  static llvm::Expected<Options> fromEnvironment();
};

} // namespace lanewise
