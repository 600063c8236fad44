#include "report/ExplainReport.h"
#include "report/Wording.h"

using namespace llvm;

namespace lanewise {

std::optional<Gain> RegionReport::gain() const {
  bool IsTooLarge =
      Refusal && Refusal->Code == reasonCode(Reason::NotWorthItsSize);
  auto Stock = find_if(
      Candidates, [](const CandidateReport &C) { return C.Plan == StockName; });
  // The candidates come cheapest first.
  auto Ours = find_if(Candidates, [&](const CandidateReport &C) {
    return IsTooLarge || C.Plan == Chosen;
  });
  if (isInsideNest() || Stock == Candidates.end() || Ours == Candidates.end() ||
      !(Ours->Cycles > 0 && Ours->Cycles < Stock->Cycles))
    return std::nullopt;
  return Gain{Ours->Plan, *Stock->Cycles - *Ours->Cycles,
              *Stock->Cycles / *Ours->Cycles, !IsTooLarge};
}

bool RegionReport::isBareNest() const {
  return Kind == "loop nest" && Refusal && Candidates.empty() &&
         !is_contained({reasonCode(Reason::UnknownDependence),
                        reasonCode(Reason::TooManyGuards)},
                       Refusal->Code);
}

double RegionReport::savedByPlan() const {
  std::optional<Gain> Own = gain();
  return Own && Own->IsTaken ? Share * (1 - (1 / Own->Speedup)) : 0;
}

double RegionReport::savedBy(const AdviceReport &Next) const {
  return (Share - savedByPlan()) *
         (1 - (1 / std::max(1.0, Next.Speedup.value_or(1))));
}

std::string RegionReport::name() const {
  return Location ? Location->str() + " in " + ShortName : ShortName;
}

std::string RegionReport::heading() const {
  return (Location ? Location->str() + ": " : "") + Kind + " in " + ShortName;
}

static bool fromJSON(const json::Value &From, AdviceReport &Own,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("text", Own.Text) && Map.map("speedup", Own.Speedup) &&
         Map.mapOptional("whole_build", Own.IsForBuild);
}

static bool fromJSON(const json::Value &From, OtherTime &Own, json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("name", Own.Name) && Map.map("share", Own.Share);
}

static bool fromJSON(const json::Value &From, CandidateReport &C,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("plan", C.Plan) && Map.map("cycles", C.Cycles) &&
         Map.map("longest_cycles", C.LongestCycles) &&
         Map.map("bottleneck", C.Bottleneck) && Map.map("vector", C.HasVectors);
}

static bool fromJSON(const json::Value &From, RefusalReport &Why,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("code", Why.Code) && Map.map("reason", Why.Reason) &&
         Map.map("advice", Why.Advice);
}

static bool fromJSON(const json::Value &From, RegionReport &R, json::Path At) {
  json::ObjectMapper Map(From, At);
  if (!Map)
    return false;
  R.Fields = *From.getAsObject();
  bool IsWhole =
      Map.map("function", R.Function) && Map.map("kind", R.Kind) &&
      Map.map("profile", R.Profile) && Map.map("chosen", R.Chosen) &&
      Map.map("grounds", R.Grounds) && Map.map("summary", R.Summary) &&
      Map.map("location", R.Location) && Map.map("counts", R.Counts) &&
      Map.map("candidates", R.Candidates) && Map.map("refusal", R.Refusal) &&
      Map.mapOptional("copies", R.Copies) &&
      Map.mapOptional("name", R.ShortName) &&
      Map.mapOptional("level", R.Level) && Map.mapOptional("lines", R.Lines) &&
      Map.mapOptional("library", R.IsInLibrary) &&
      Map.mapOptional("advice", R.Advice) && Map.mapOptional("share", R.Share);
  if (R.ShortName.empty())
    R.ShortName = R.Function;
  if (R.Advice.empty() && R.Refusal && !R.Refusal->Advice.empty())
    R.Advice.push_back({R.Refusal->Advice});
  return IsWhole;
}

static bool fromJSON(const json::Value &From, FileFailure &Failure,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("file", Failure.File) &&
         Map.map("error", Failure.Message);
}

bool fromJSON(const json::Value &From, ExplainReport &Report, json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("regions", Report.Regions) &&
         Map.mapOptional("files", Report.Files) &&
         Map.mapOptional("failures", Report.Failures) &&
         Map.mapOptional("samples", Report.Samples) &&
         Map.mapOptional("elsewhere", Report.Elsewhere);
}

json::Value toJSON(const ExplainReport &Report) {
  json::Array Regions, Failures;
  for (const RegionReport &R : Report.Regions) {
    json::Object Fields = R.Fields;
    Fields["copies"] = R.Copies;
    if (Report.Samples)
      Fields["share"] = R.Share;
    if (std::optional<Gain> Saved = R.gain())
      Fields["gain"] =
          json::Object{{"plan", Saved->Plan},
                       {"cycles", Saved->Cycles},
                       {"speedup", std::round(Saved->Speedup * 256) / 256},
                       {"taken", Saved->IsTaken}};
    Regions.push_back(std::move(Fields));
  }
  for (const FileFailure &Failure : Report.Failures)
    Failures.push_back(json::Object{{"file", asUTF8(Failure.File)},
                                    {"error", asUTF8(Failure.Message)}});
  json::Object All{{"version", ExplainReport::Version},
                   {"files", Report.Files},
                   {"failures", std::move(Failures)},
                   {"regions", std::move(Regions)}};
  if (Report.Samples) {
    All["samples"] = Report.Samples;
    json::Array Others;
    for (const auto &[Name, Share] : Report.Elsewhere)
      Others.push_back(json::Object{{"name", asUTF8(Name)}, {"share", Share}});
    All["elsewhere"] = std::move(Others);
  }
  return All;
}

} // namespace lanewise
