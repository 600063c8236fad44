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
  OS << headingOf(Loop.Identity)
     << formatv("\n  entries {0}, mean count {1}; the default is {2}\n",
                Loop.Entries, rounded(Loop.MeanCount), Loop.Identity.Chosen);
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

void lanewise::printText(const Tuning &Found, const TuneFacts &Facts,
                         raw_ostream &OS) {
  if (Found.Loops.empty())
    OS << "None of the workload's busy loops has a plan to try; 'lanewise "
          "explain' says why.\n";
  for (const TunedLoop &Loop : Found.Loops)
    printLoop(Loop, Facts, OS);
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
  json::Array Trials;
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
  json::Object Fields = identityOf(Loop.Identity);
  Fields["chosen"] = Loop.Identity.Chosen;
  Fields["entries"] = Loop.Entries;
  Fields["mean_count"] = figure(Loop.MeanCount);
  Fields["candidates"] = std::move(Trials);
  Fields["challenger"] = Loop.Challenger
                             ? json::Value(Loop.Trials[*Loop.Challenger].Plan)
                             : nullptr;
  Fields["rematches"] = json::Array(map_range(Loop.Rematches, figure));
  Fields["kept"] = Loop.IsKept;
  return Fields;
}

json::Object lanewise::toJson(const Tuning &Found, const TuneFacts &Facts) {
  json::Array Regions, Dropped;
  for (const TunedLoop &Loop : Found.Loops)
    Regions.push_back(::toJson(Loop));
  for (const PlanEntry &Entry : Found.Dropped)
    Dropped.push_back(spell(Entry.Fingerprint));
  return json::Object{{"host", sys::getHostCPUName()},
                      {"file", asUTF8(Facts.Path)},
                      {"written", Facts.IsWritten},
                      {"metric", Facts.ReadsCost ? "output" : "time"},
                      {"compared_output", Facts.ComparedOutput},
                      {"regions", std::move(Regions)},
                      {"dropped", std::move(Dropped)}};
}
