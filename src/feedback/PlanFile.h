// Plans that were chosen by measurement, for later builds to follow.
#pragma once

#include "plan/PlanName.h"
#include "llvm/ADT/ArrayRef.h"
#include <optional>
#include <vector>

namespace lanewise {

/// In place of a plan: whatever Lanewise chooses without a plan file.
constexpr llvm::StringLiteral DefaultName = "default";

struct PlanEntry {
  uint64_t Fingerprint = 0;
  /// A plan's name or some of its words, "scalar", "stock" or "default".
  std::string Plan;
  /// The symbol, and the source's name without its directory. They tell where
  /// to say so if no region has the fingerprint.
  std::string Function, Source;
  /// For people.
  std::string Note;

  /// What to force so as to get this plan.
  PlanPattern pattern() const;
  /// Whether it was made for the function \p Symbol of the file \p SourcePath.
  bool belongsTo(llvm::StringRef Symbol, llvm::StringRef SourcePath) const;
};

class PlanFile {
public:
  static llvm::Expected<PlanFile> parse(llvm::StringRef Json);
  /// Sorted, and a field a line, so that a change makes a small diff.
  std::string text() const;

  llvm::ArrayRef<PlanEntry> entries() const { return Entries; }
  /// What the region must follow, or null if Lanewise is to choose.
  const PlanEntry *find(uint64_t Fingerprint) const;
  /// Replaces any entry with the same fingerprint.
  void set(PlanEntry Entry);
  void erase(uint64_t Fingerprint);

  /// Whether the regions that have no entry get LLVM's own code.
  bool leavesOthersToLLVM() const { return ForOthers.has_value(); }
  void leaveOthersToLLVM() { ForOthers = PlanEntry{.Plan = "stock"}; }

private:
  std::vector<PlanEntry> Entries;
  std::optional<PlanEntry> ForOthers;
};

} // namespace lanewise
