#include "report/DiffReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

namespace {
struct VerdictWords {
  StringLiteral Name, Phrase;
};
} // namespace

/// In the order of Verdict.
constexpr VerdictWords Verdicts[] = {{"slower", "slower"},
                                     {"faster", "faster"},
                                     {"changed", "changed at about equal cost"},
                                     {"incomparable", "not comparable"},
                                     {"only-old", "only in the old build"},
                                     {"only-new", "only in the new build"},
                                     {"same", "the same"}};

StringRef verdictName(Verdict Outcome) {
  return Verdicts[to_underlying(Outcome)].Name;
}

LoopFigures LoopFigures::rounded() const {
  // A power of two, so that JSON prints the result exactly.
  constexpr double Grain = 4096;
  LoopFigures Result = *this;
  for (const Column &Each : DiffColumns)
    Result.*Each.Figure = std::round(this->*Each.Figure * Grain) / Grain;
  return Result;
}

std::string LoopChange::name() const {
  if (Location)
    return Location->str();
  return Label.empty() ? "a loop" : "%" + Label;
}

std::string LoopChange::summary() const {
  std::string Phrase = Verdicts[to_underlying(Outcome)].Phrase.str();
  if (Old && New && (Outcome == Verdict::Slower || Outcome == Verdict::Faster))
    return formatv("{0:F2}x {1}",
                   std::max(Old->Cycles, New->Cycles) /
                       std::min(Old->Cycles, New->Cycles),
                   Phrase);
  return Obstacle.empty() ? Phrase : Phrase + ": " + Obstacle;
}

std::string LoopChange::noteOnCopies() const {
  constexpr size_t MostNamed = 3;
  if (Copies <= 1)
    return "";
  std::string Note = utostr(Copies) + " copies";
  if (!AlsoIn.empty())
    Note += ", also in " + join(ArrayRef(AlsoIn).take_front(MostNamed), ", ");
  if (AlsoIn.size() > MostNamed)
    Note += " and " + counted(AlsoIn.size() - MostNamed, "other function");
  return Note;
}

size_t DiffReport::count(Verdict Outcome) const {
  size_t Count = 0;
  for (const FunctionChange &Function : Functions)
    Count += count_if(Function.Loops, [&](const LoopChange &Loop) {
      return Loop.Outcome == Outcome;
    });
  return Count;
}

std::string DiffReport::summary() const {
  SmallVector<std::string> Parts;
  size_t Total = 0;
  for (auto [Number, Words] : enumerate(Verdicts))
    if (size_t Count = count(static_cast<Verdict>(Number))) {
      Parts.push_back(formatv("{0} {1}", Count, Words.Phrase));
      Total += Count;
    }
  if (Total == 0)
    return "Neither build has a loop.";
  return formatv("{0}: {1}.", counted(Total, "loop"), join(Parts, ", "));
}

std::string DiffReport::legend() const {
  return formatv("Modelled for {0}, for one iteration of the source; the "
                 "threshold is {1}%.",
                 Profile, shortFigure(ThresholdPercent));
}

static void printLoop(const LoopChange &Loop, raw_ostream &Out) {
  constexpr unsigned Width = 11;
  Out << "  " << printable(Loop.name()) << ": " << Loop.summary()
      << (Loop.MatchedBy == "structure" ? " (matched by structure)" : "");
  if (Loop.Copies > 1)
    Out << " (" << printable(Loop.noteOnCopies()) << ')';
  Out << "\n       ";
  for (const Column &Each : DiffColumns)
    Out << right_justify(Each.Name, Width);
  Out << "  bottleneck\n";
  for (auto [Side, Figures] : {std::pair("old", &Loop.Old), {"new", &Loop.New}})
    if (*Figures) {
      Out << "    " << Side;
      for (const Column &Each : DiffColumns)
        Out << right_justify(shortFigure(**Figures.*Each.Figure), Width);
      Out << "  " << (*Figures)->Bottleneck << '\n';
    }
}

void DiffReport::print(raw_ostream &Out) const {
  Out << "old: " << printable(Old) << "\nnew: " << printable(New) << "\n\n";
  for (const FunctionChange &Function : Functions) {
    auto Changed =
        make_filter_range(Function.Loops, [](const LoopChange &Loop) {
          return Loop.Outcome != Verdict::Same;
        });
    if (Changed.empty())
      continue;
    Out << printable(Function.Name) << '\n';
    for (const LoopChange &Loop : Changed)
      printLoop(Loop, Out);
    Out << '\n';
  }
  Out << summary() << '\n';
  if (!Functions.empty())
    Out << legend() << '\n';
}

static json::Value toJSON(const LoopFigures &Figures) {
  json::Object Fields{{"bottleneck", Figures.Bottleneck}};
  for (const Column &Each : DiffColumns)
    Fields[Each.Name] = Figures.*Each.Figure;
  return Fields;
}

static json::Value toJSON(const LoopChange &Loop) {
  json::Object Fields{{"verdict", verdictName(Loop.Outcome)},
                      {"old", Loop.Old ? toJSON(*Loop.Old) : nullptr},
                      {"new", Loop.New ? toJSON(*Loop.New) : nullptr}};
  if (Loop.Location)
    Fields["location"] = toJSON(*Loop.Location);
  if (Loop.Copies > 1) {
    Fields["copies"] = Loop.Copies;
    Fields["also_in"] = json::Array(map_range(Loop.AlsoIn, asUTF8));
  }
  for (auto [Key, Text] : {std::pair("label", &Loop.Label),
                           {"matched_by", &Loop.MatchedBy},
                           {"obstacle", &Loop.Obstacle}})
    if (!Text->empty())
      Fields[Key] = asUTF8(*Text);
  return Fields;
}

json::Value toJSON(const DiffReport &Report) {
  json::Array Functions;
  for (const FunctionChange &Function : Report.Functions) {
    json::Array Loops;
    for (const LoopChange &Loop : Function.Loops)
      Loops.push_back(toJSON(Loop));
    Functions.push_back(json::Object{{"name", asUTF8(Function.Name)},
                                     {"loops", std::move(Loops)}});
  }
  return json::Object{{"version", DiffReport::Version},
                      {"old", asUTF8(Report.Old)},
                      {"new", asUTF8(Report.New)},
                      {"profile", Report.Profile},
                      {"threshold_percent", Report.ThresholdPercent},
                      {"regressions", Report.count(Verdict::Slower)},
                      {"functions", std::move(Functions)}};
}

static bool fromJSON(const json::Value &From, LoopFigures &Figures,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("bottleneck", Figures.Bottleneck) &&
         all_of(DiffColumns, [&](const Column &Each) {
           return Map.map(Each.Name, Figures.*Each.Figure);
         });
}

static bool fromJSON(const json::Value &From, Verdict &Outcome, json::Path At) {
  const VerdictWords *Found = find_if(Verdicts, [&](const VerdictWords &Words) {
    return From.getAsString() == Words.Name;
  });
  if (Found == std::end(Verdicts)) {
    At.report("expected a verdict");
    return false;
  }
  Outcome = static_cast<Verdict>(Found - Verdicts);
  return true;
}

static bool fromJSON(const json::Value &From, LoopChange &Loop, json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("verdict", Loop.Outcome) &&
         Map.map("location", Loop.Location) && Map.map("old", Loop.Old) &&
         Map.map("new", Loop.New) && Map.mapOptional("label", Loop.Label) &&
         Map.mapOptional("matched_by", Loop.MatchedBy) &&
         Map.mapOptional("obstacle", Loop.Obstacle) &&
         Map.mapOptional("copies", Loop.Copies) &&
         Map.mapOptional("also_in", Loop.AlsoIn);
}

static bool fromJSON(const json::Value &From, FunctionChange &Function,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("name", Function.Name) &&
         Map.map("loops", Function.Loops);
}

bool fromJSON(const json::Value &From, DiffReport &Report, json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("old", Report.Old) && Map.map("new", Report.New) &&
         Map.map("profile", Report.Profile) &&
         Map.map("threshold_percent", Report.ThresholdPercent) &&
         Map.map("functions", Report.Functions);
}

} // namespace lanewise
