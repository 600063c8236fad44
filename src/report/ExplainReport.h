// The JSON of "lanewise explain", read back: for a page, or to rank a project.
#pragma once

#include "report/Fields.h"

namespace lanewise {

struct CandidateReport {
  std::string Plan, Bottleneck;
  /// Nothing, if the model could not count a loop.
  std::optional<double> Cycles, LongestCycles;
  bool HasVectors = false;
};

struct RefusalReport {
  std::string Code, Reason, Advice;
};

/// A change with which the model finds a loop faster.
struct AdviceReport {
  std::string Text;
  /// Over what is chosen today. Older reports do not say.
  std::optional<double> Speedup;
  bool IsForBuild = false;
};

/// What a plan saves over stock LLVM, in one run of its region.
struct Gain {
  std::string Plan;
  double Cycles = 0, Speedup = 1;
  /// False if the plan was passed over for its size.
  bool IsTaken = true;
};

struct RegionReport {
  std::string Function, Kind, Profile, Chosen, Grounds, Summary;
  /// Of the function that has it in the source.
  std::string ShortName;
  std::string Level;
  std::optional<SourcePlace> Location;
  /// The first and the last, or neither.
  std::vector<int64_t> Lines;
  bool IsInLibrary = false;
  std::vector<AdviceReport> Advice;
  /// Of a profile's samples.
  double Share = 0;
  std::vector<int64_t> Counts;
  std::vector<CandidateReport> Candidates;
  std::optional<RefusalReport> Refusal;
  /// How often a project compiles it: in several files, or inlined.
  int64_t Copies = 1;
  /// As it was read, so that no field is lost when it is written again.
  llvm::json::Object Fields;

  bool isInsideNest() const { return Grounds == "inside-nest"; }
  bool hasPlan() const { return Chosen != "stock" && !isInsideNest(); }
  /// Whether it is an outer loop, for which its inner loops speak.
  bool isBareNest() const;
  std::optional<Gain> gain() const;
  /// The share of the profile's time that its plan saves over stock LLVM, and
  /// that \p Next would save beyond that.
  double savedByPlan() const;
  double savedBy(const AdviceReport &Next) const;
  /// As in "scale.c:6:3: loop in scale".
  std::string heading() const;
  /// Its place and its function.
  std::string name() const;
};

struct FileFailure {
  std::string File, Message;
};

/// The samples of a function or a library that are in no region.
struct OtherTime {
  std::string Name;
  double Share = 0;
};

struct ExplainReport {
  static constexpr int64_t Version = 1;

  std::vector<RegionReport> Regions;
  /// Only for a project: the commands that gave a report, and the others.
  int64_t Files = 0;
  std::vector<FileFailure> Failures;
  /// Only with a profile.
  int64_t Samples = 0;
  std::vector<OtherTime> Elsewhere;
};

bool fromJSON(const llvm::json::Value &From, ExplainReport &Report,
              llvm::json::Path At);
/// Writes a report that has been ranked.
llvm::json::Value toJSON(const ExplainReport &Report);

} // namespace lanewise
