#include "report/BenchReport.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace lanewise {

static bool fromJSON(const json::Value &From, TimedCandidate &C,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("name", C.Name) && Map.map("kind", C.Kind) &&
         Map.map("status", C.Status) && Map.map("detail", C.Detail) &&
         Map.map("measured_cycles", C.Measured) && Map.map("noise", C.Noise) &&
         Map.map("predicted_cycles", C.Predicted) &&
         Map.map("bottleneck", C.Bottleneck) &&
         Map.mapOptional("counters", C.Counters);
}

static bool fromJSON(const json::Value &From, TimedRegion &R, json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("function", R.Function) && Map.map("kind", R.Kind) &&
         Map.map("chosen", R.Chosen) && Map.map("location", R.Location) &&
         Map.map("entries", R.Entries) && Map.map("mean_count", R.MeanCount) &&
         Map.map("priced", R.IsPriced);
}

static bool fromJSON(const json::Value &From, SweptValue &Value,
                     json::Path At) {
  Value.Number = From.getAsNumber();
  if (!Value.Number)
    return json::fromJSON(From, Value.Text, At);
  raw_string_ostream(Value.Text) << format("%.12g", *Value.Number);
  return true;
}

static bool fromJSON(const json::Value &From, TimedPoint &P, json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("parameters", P.Parameters) &&
         Map.map("error", P.Error) && Map.map("regions", P.Regions) &&
         Map.map("candidates", P.Candidates);
}

static bool fromJSON(const json::Value &From, BenchReport::Machine &Where,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.map("host", Where.Host) &&
         Map.map("profile", Where.Profile);
}

bool fromJSON(const json::Value &From, BenchReport &Report, json::Path At) {
  json::ObjectMapper Map(From, At);
  if (!Map || !Map.map("file", Report.File) ||
      !Map.map("function", Report.Function) ||
      !Map.map("flags", Report.Flags) || !Map.map("machine", Report.Where) ||
      !Map.map("driver", Report.Driver) || !Map.map("swept", Report.Swept) ||
      !Map.map("points", Report.Points))
    return false;
  for (auto [Number, Point] : enumerate(Report.Points))
    for (const std::string &Name : Report.Swept)
      if (!Point.Parameters.contains(Name)) {
        At.field("points")
            .index(Number)
            .field("parameters")
            .report("expected a value for each swept name");
        return false;
      }
  return true;
}

} // namespace lanewise
