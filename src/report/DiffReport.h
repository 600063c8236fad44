// The report of "lanewise diff". docs/diff.md has its formats.
#pragma once

#include "report/Fields.h"

namespace lanewise {

/// One build of a loop. All but Width and Iterations are for one iteration of
/// the source.
struct LoopFigures {
  double Cycles = 0;
  std::string Bottleneck;
  double Width = 1;
  /// Of the source, in one trip.
  double Iterations = 1;
  double Shuffles = 0, Gathers = 0, Spills = 0;

  /// To the digits that the model can claim.
  LoopFigures rounded() const;
  bool operator==(const LoopFigures &) const = default;
};

struct Column {
  /// Its heading, and its key in JSON.
  llvm::StringLiteral Name;
  double LoopFigures::*Figure;
};

inline constexpr Column DiffColumns[] = {
    {"cycles", &LoopFigures::Cycles},
    {"width", &LoopFigures::Width},
    {"iterations", &LoopFigures::Iterations},
    {"shuffles", &LoopFigures::Shuffles},
    {"gathers", &LoopFigures::Gathers},
    {"spills", &LoopFigures::Spills}};

enum class Verdict : uint8_t {
  Slower,
  Faster,
  /// The code differs, but its cycles are within the threshold.
  Changed,
  Incomparable,
  OnlyOld,
  OnlyNew,
  Same,
};

/// As JSON spells it.
llvm::StringRef verdictName(Verdict Outcome);

struct LoopChange {
  std::optional<SourcePlace> Location;
  std::string Label;
  /// "location" or "structure"; empty if only one build has the loop.
  std::string MatchedBy;
  Verdict Outcome = Verdict::Same;
  /// Why it is incomparable.
  std::string Obstacle;
  std::optional<LoopFigures> Old, New;
  /// How many like copies it stands for, and the other functions that have any.
  uint64_t Copies = 1;
  std::vector<std::string> AlsoIn;

  /// Its place, or else its label.
  std::string name() const;
  /// Such as "1.52x slower".
  std::string summary() const;
  /// Such as "3 copies, also in decode"; empty if there is only one.
  std::string noteOnCopies() const;
};

struct FunctionChange {
  std::string Name;
  std::vector<LoopChange> Loops;
};

struct DiffReport {
  static constexpr int64_t Version = 1;

  /// A command line, or the name of an IR file.
  std::string Old, New;
  std::string Profile;
  double ThresholdPercent = 0;
  std::vector<FunctionChange> Functions;

  size_t count(Verdict Outcome) const;
  /// How many loops have each verdict.
  std::string summary() const;
  /// What the figures are.
  std::string legend() const;
  void print(llvm::raw_ostream &Out) const;
};

llvm::json::Value toJSON(const DiffReport &Report);
bool fromJSON(const llvm::json::Value &From, DiffReport &Report,
              llvm::json::Path At);

} // namespace lanewise
