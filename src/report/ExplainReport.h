// The JSON of "lanewise explain", read back: for a page, or to rank a project.
#pragma once

#include "report/Fields.h"

namespace lanewise {

struct CandidateReport {
  std::string Plan, Bottleneck;
  /// Nothing, if the model could not count a loop.
  std::optional<double> Cycles;
  bool HasVectors = false;
};

struct RefusalReport {
  std::string Code, Reason, Advice;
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
  std::optional<SourcePlace> Location;
  std::vector<int64_t> Counts;
  std::vector<CandidateReport> Candidates;
  std::optional<RefusalReport> Refusal;
  /// How often a project compiles it: in several files, or inlined.
  int64_t Copies = 1;
  /// As it was read, so that no field is lost when it is written again.
  llvm::json::Object Fields;

  bool isInsideNest() const { return Grounds == "inside-nest"; }
  std::optional<Gain> gain() const;
  /// Its place and its function.
  std::string name() const;
};

struct FileFailure {
  std::string File, Message;
};

struct ExplainReport {
  static constexpr int64_t Version = 1;

  std::vector<RegionReport> Regions;
  /// Only for a project: the commands that gave a report, and the others.
  int64_t Files = 0;
  std::vector<FileFailure> Failures;
};

bool fromJSON(const llvm::json::Value &From, ExplainReport &Report,
              llvm::json::Path At);
/// Writes a project's report.
llvm::json::Value toJSON(const ExplainReport &Report);

} // namespace lanewise
