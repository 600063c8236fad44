#include "tune/Summary.h"
#include "Findings.h"
#include "feedback/Fingerprints.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace lanewise;

static std::string rounded(double Number) {
  std::string Text;
  raw_string_ostream(Text) << format("%.4g", Number);
  return Text;
}

static std::string verdictOn(const TunedLoop &Loop) {
  if (!Loop.Challenger)
    return "no candidate beats the noise";
  const Trial &Best = Loop.Trials[*Loop.Challenger];
  if (!Best.Found.Failure.empty())
    return "not confirmed: " + Best.Plan + " failed in a rematch";
  return formatv("{0}: {1} gained {2} in the rematches",
                 Loop.IsKept ? "kept" : "not confirmed", Best.Plan,
                 join(map_range(Loop.Rematches, percent), ", "));
}

static void printLoop(const TunedLoop &Loop, const TuneFacts &Facts,
                      raw_ostream &OS) {
  OS << Loop.heading()
     << formatv("\n  {0} of the time in loops, entries {1}, mean count {2}; "
                "the default is {3}\n",
                percent(Loop.share()), Loop.entries(),
                rounded(Loop.meanCount()), Loop.Copies[0].Chosen);
  std::vector<TableRow> Table{{"candidate",
                               Facts.ReadsCost ? "cost" : "seconds", "noise",
                               "gain", "predicted cycles"}};
  for (const Trial &One : Loop.Trials)
    if (One.Found.Failure.empty())
      Table.push_back(
          {One.Plan, rounded(One.Found.usual()), percent(One.Found.noise()),
           &One == Loop.Trials.data() ? "" : percent(Loop.gainOf(One)),
           One.Predicted ? rounded(*One.Predicted) : "-"});
    else
      Table.push_back({One.Plan, One.Found.Failure});
  printTable(OS, "lrrrr", Table);
  OS << "  " << verdictOn(Loop) << "\n\n";
}

/// In the order of BaselineMatch::Scope.
static constexpr struct {
  StringLiteral Name, Build, LeftToLLVM;
} Scopes[] = {{"all", "the tuned build", ""},
              {"tuned", "with the other loops left to LLVM",
               "the loops that it does not name"},
              {"none", "with every loop left to LLVM", "every loop"}};

static std::string outcomeOf(const BaselineMatch &Match) {
  if (!Match.isTimed())
    return "not timed, since with plain clang " + Match.Clang.Failure;
  bool IsClear = Match.Ours.beat(Match.Clang) || Match.Clang.beat(Match.Ours);
  return formatv("{0:F2}x as fast ({1} against {2}{3})", Match.speedup(),
                 rounded(Match.Ours.usual()), rounded(Match.Clang.usual()),
                 IsClear ? "" : ", within the noise");
}

static bool outputDiffers(const BaselineMatch &Match) {
  return Match.Clang.OutputDiffers != Match.Ours.OutputDiffers;
}

static void printMatches(ArrayRef<BaselineMatch> Matches, raw_ostream &OS) {
  OS << "Against plain clang:\n";
  for (const BaselineMatch &Match : Matches)
    printLines(OS,
               formatv("  {0}: {1}", Scopes[to_underlying(Match.Covers)].Build,
                       outcomeOf(Match))
                   .str());
  if (StringRef Left = Scopes[to_underlying(Matches.back().Covers)].LeftToLLVM;
      !Left.empty())
    OS << (Matches.size() > 1 ? "The tuned build was behind plain clang, so the"
                              : "As before, the")
       << " plan file leaves " << Left << " to LLVM.\n";
  if (outputDiffers(Matches.back()))
    OS << "The workload prints something else with plain clang. Only fast-math "
          "flags should allow that.\n";
}

void lanewise::printText(const Tuning &Found, const TuneFacts &Facts,
                         raw_ostream &OS) {
  if (Found.Loops.empty())
    OS << "None of the workload's busy loops has a plan to try; 'lanewise "
          "explain' says why.\n";
  for (const TunedLoop &Loop : Found.Loops)
    printLoop(Loop, Facts, OS);
  printMatches(Found.AgainstClang, OS);
  for (const PlanEntry &Entry : Found.Dropped)
    OS << formatv("Dropped the entry {0} for {1}: its loop has changed.\n",
                  spell(Entry.Fingerprint), printable(Entry.Function));
  if (!Facts.ComparedOutput)
    OS << "The workload's output was not compared; only its exit status was.\n";
  size_t Entries = Found.Plans.entries().size();
  OS << formatv(
      "{0} '{1}', with {2} {3}.\n", Facts.IsWritten ? "Wrote" : "No change to",
      printable(Facts.Path), Entries, Entries == 1 ? "entry" : "entries");
}

static json::Value toJson(const TunedLoop &Loop) {
  json::Array Copies, Trials;
  for (const HotLoop::Copy &Copy : Loop.Copies)
    Copies.push_back(identityOf(Copy));
  for (const Trial &One : Loop.Trials) {
    bool IsOk = One.Found.Failure.empty();
    Trials.push_back(json::Object{
        {"plan", One.Plan},
        {"failure", IsOk ? nullptr : json::Value(asUTF8(One.Found.Failure))},
        {"cost", IsOk ? figure(One.Found.usual()) : nullptr},
        {"noise", IsOk ? figure(One.Found.noise()) : nullptr},
        {"gain", IsOk ? figure(Loop.gainOf(One)) : nullptr},
        {"predicted_cycles", figure(One.Predicted)}});
  }
  json::Object Fields = identityOf(Loop.Copies[0]);
  Fields["chosen"] = Loop.Copies[0].Chosen;
  Fields["copies"] = std::move(Copies);
  Fields["share"] = figure(Loop.share());
  Fields["entries"] = Loop.entries();
  Fields["mean_count"] = figure(Loop.meanCount());
  Fields["candidates"] = std::move(Trials);
  Fields["challenger"] = Loop.Challenger
                             ? json::Value(Loop.Trials[*Loop.Challenger].Plan)
                             : nullptr;
  Fields["rematches"] = json::Array(map_range(Loop.Rematches, figure));
  Fields["kept"] = Loop.IsKept;
  return Fields;
}

static json::Value toJson(const BaselineMatch &Match) {
  json::Object Fields{{"loops", Scopes[to_underlying(Match.Covers)].Name}};
  if (!Match.isTimed()) {
    Fields["failure"] = asUTF8(outcomeOf(Match));
    return Fields;
  }
  Fields["cost"] = figure(Match.Ours.usual());
  Fields["clang_cost"] = figure(Match.Clang.usual());
  Fields["speedup"] = figure(Match.speedup());
  Fields["noise"] = figure(std::max(Match.Ours.noise(), Match.Clang.noise()));
  Fields["output_differs"] = outputDiffers(Match);
  return Fields;
}

json::Object lanewise::toJson(const Tuning &Found, const TuneFacts &Facts) {
  json::Array Regions, Dropped, Matches;
  for (const TunedLoop &Loop : Found.Loops)
    Regions.push_back(::toJson(Loop));
  for (const PlanEntry &Entry : Found.Dropped)
    Dropped.push_back(spell(Entry.Fingerprint));
  for (const BaselineMatch &Match : Found.AgainstClang)
    Matches.push_back(::toJson(Match));
  return json::Object{{"host", sys::getHostCPUName()},
                      {"file", asUTF8(Facts.Path)},
                      {"written", Facts.IsWritten},
                      {"metric", Facts.ReadsCost ? "output" : "time"},
                      {"compared_output", Facts.ComparedOutput},
                      {"regions", std::move(Regions)},
                      {"against_clang", std::move(Matches)},
                      {"dropped", std::move(Dropped)}};
}
