#include "report/Explain.h"
#include "analysis/SourceNames.h"
#include "feedback/Fingerprints.h"
#include "report/ExplainText.h"
#include "report/Wording.h"

using namespace llvm;

namespace lanewise {

static SmallVector<const Candidate *> cheapestFirst(const Decision &D) {
  auto Sorted = to_vector(make_pointer_range(D.Candidates));
  stable_sort(Sorted, [](const Candidate *X, const Candidate *Y) {
    return std::pair(!X->Cost.IsReliable, X->Cost.Cycles) <
           std::pair(!Y->Cost.IsReliable, Y->Cost.Cycles);
  });
  return Sorted;
}

static json::Value toJson(const Candidate &C) {
  auto Figure = [&](double Cycles) {
    return C.Cost.IsReliable ? json::Value(std::round(Cycles * 16) / 16)
                             : json::Value(nullptr);
  };
  return json::Object{{"plan", C.Name},
                      {"cycles", Figure(C.Cost.Cycles)},
                      {"longest_cycles", Figure(C.Cost.LongestCycles)},
                      {"bottleneck", bottleneckName(C.Cost.Bottleneck)},
                      {"vector", C.Cost.HasVectors}};
}

static void addSource(const Decision &D, json::Object &Region) {
  if (!D.Location)
    return;
  Region["location"] = SourcePlace::of(*D.Location);
  // Julia's package finds a method's loops by its symbol.
  if (const DISubprogram *Own = D.Location->getScope()->getSubprogram();
      Own && languageOf(Own) != SourceLanguage::Julia)
    Region["name"] = asUTF8(shortName(*Own));
  if (D.LastLine)
    Region["lines"] = json::Array{D.FirstLine, D.LastLine};
  if (isInLibrary(D.Location))
    Region["library"] = true;
}

static json::Value toJson(const Tip &Own) {
  return json::Object{{"text", asUTF8(Own.Text)},
                      {"speedup", std::round(Own.Speedup * 16) / 16},
                      {"whole_build", Own.IsForBuild}};
}

static json::Value toJson(const Decision &D) {
  // In the order of Basis.
  constexpr StringLiteral Grounds[] = {"cost", "option", "pragma", "refused",
                                       "inside-nest"};
  json::Array Candidates, Counts;
  for (const Candidate *C : cheapestFirst(D))
    Candidates.push_back(toJson(*C));
  for (LikelyCount Likely : D.Counts)
    Counts.push_back(Likely.Count);
  json::Object Region{{"function", asUTF8(D.Function)},
                      {"kind", D.Kind},
                      {"profile", D.Profile},
                      {"chosen", D.Chosen},
                      {"grounds", Grounds[static_cast<int>(D.Grounds)]},
                      {"summary", asUTF8(summary(D))},
                      {"counts", std::move(Counts)},
                      {"candidates", std::move(Candidates)}};
  addSource(D, Region);
  if (D.Version)
    Region[D.Version->key()] = D.Version->Value;
  if (!D.Level.empty())
    Region["level"] = D.Level;
  if (D.Fingerprint)
    Region["fingerprint"] = spell(D.Fingerprint);
  if (D.Refused)
    Region["refusal"] =
        json::Object{{"code", reasonCode(D.Refused->Why)},
                     {"reason", asUTF8(reasonText(D))},
                     {"advice", D.Tips.empty() ? "" : asUTF8(D.Tips[0].Text)}};
  if (!D.Tips.empty())
    Region["advice"] = json::Array(
        map_range(D.Tips, [](const Tip &Own) { return toJson(Own); }));
  return Region;
}

void explain(ArrayRef<Decision> Decisions, ReportFormat Format,
             raw_ostream &Out) {
  json::Array Regions;
  for (const Decision &D : Decisions)
    Regions.push_back(toJson(D));
  json::Value Report = json::Object{{"version", ExplainReport::Version},
                                    {"regions", std::move(Regions)}};
  if (Format == ReportFormat::Json)
    Out << formatv("{0:2}\n", Report);
  else
    printInSourceOrder(cantFail(readReport<ExplainReport>(Report)),
                       /*WithPlans=*/Format == ReportFormat::Plans, Out);
}

} // namespace lanewise
