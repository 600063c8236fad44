// What a user can ask of the vectorizer, as LANEWISE_OPTIONS spells it.
#pragma once

#include "analysis/PointerIntrinsics.h"
#include "feedback/Counts.h"
#include "plan/PlanName.h"
#include "search/Budget.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace lanewise {

class PlanFile;
struct Level;
struct Profile;

enum class ReportFormat : uint8_t { Text, Json, Plans };

struct Options {
  /// force=PLAN: the cheapest legal plan whose name has these words.
  std::optional<PlanPattern> Force;
  /// force=random:SEED: a random legal plan of ours in every region.
  std::optional<uint64_t> RandomSeed;
  /// disable=WORD: no plan whose name has the word.
  llvm::SmallVector<std::string> Disabled;
  /// disable=all
  bool DisableAll = false;
  /// dispatch[=LEVEL]: the highest level that loops get copies for.
  const Level *Dispatch = nullptr;
  /// dispatch-fast-math: also those whose floats may then depend on the CPU.
  bool DispatchFastMath = false;
  /// Not a user's: price LLVM's code even where no plan could replace it.
  bool PricesStock = false;
  /// The same for loops that are not worth a search.
  bool PricesMarginal = false;
  /// budget=STEPS, for each function.
  uint64_t Steps = Budget::DefaultSteps;
  /// bisect=BITS: only the regions whose names start so.
  std::optional<std::string> Bisect;
  /// pointer-intrinsic=NAME:ARGUMENT
  PointerIntrinsics Identities;
  /// explain=text|plans|json: print each module's decisions to standard output.
  std::optional<ReportFormat> Explain;
  /// advise: try changes to each loop, for that report. Text always does.
  bool Advises = false;
  /// dump=plans: print each region's plans to standard error.
  bool DumpPlans = false;
  /// dump=bounds: the same for each emitted candidate's bound and price.
  bool DumpBounds = false;
  /// price-all: price the candidates that the search passes over too.
  bool PriceAll = false;
  /// plans=FILE
  std::string PlansPath;
  std::shared_ptr<const PlanFile> Plans;
  /// profile=FILE: the CPU profile for every function.
  std::string ProfilePath;
  std::shared_ptr<const Profile> Cpu;
  /// probe=FILE: plan nothing; the program appends its regions' counts to FILE.
  std::string ProbePath;
  /// counts=FILE: price all candidates of those regions, at those counts.
  std::string CountsPath;
  std::shared_ptr<const std::vector<RunCounts>> Counts;
  /// survey=FILE: append each decision to FILE, with those prices.
  std::string SurveyPath;
  /// no-read-ahead: read no byte that the source does not.
  bool NoReadAhead = false;
  /// strict: an invalid plan or arm is an error.
  bool Strict = false;
  /// count-bodies: count executed vector bodies in lanewise_vector_bodies.
  bool CountBodies = false;
  /// portable-ir: AVX-512 plans use only IR that an AVX2 machine can run.
  bool PortableIr = false;

  /// Whether there is a plan file, and no option that overrides it.
  bool heedsPlanFile() const {
    return Plans && !Force && !RandomSeed && ProbePath.empty();
  }
  llvm::ArrayRef<RunCounts> countedRuns() const {
    return Counts ? llvm::ArrayRef(*Counts) : llvm::ArrayRef<RunCounts>();
  }

  /// Splits at commas and white space, except between double quotes. There, two
  /// quotes stand for one.
  static llvm::Expected<llvm::SmallVector<std::string>>
  split(llvm::StringRef Text);
  /// The item \p Key=\p Value, written so that split() gives it back.
  static std::string item(llvm::StringRef Key, llvm::StringRef Value);
  /// Reads the items of \p Text, and then the files that they name.
  static llvm::Expected<Options> parse(llvm::StringRef Text);
  /// Reads LANEWISE_OPTIONS.
  static llvm::Expected<Options> fromEnvironment();
};

} // namespace lanewise
