#include "report/Explain.h"
#include "feedback/Fingerprints.h"
#include "report/ExplainReport.h"
#include "report/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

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

static void printCandidates(const Decision &D, raw_ostream &Out) {
  size_t Width = StringRef("stock (vector)").size();
  for (const Candidate &C : D.Candidates)
    Width = std::max(Width, C.Name.size());
  Out << "    " << left_justify("plan", Width)
      << formatv(" {0,9} {1,9}  bottleneck\n", "cycles",
                 "at " + utostr(D.Counts.back().Count));
  for (const Candidate *C : cheapestFirst(D)) {
    std::string Name = C->Name;
    if (Name == StockName)
      Name += C->Cost.HasVectors ? " (vector)" : " (scalar)";
    Out << (C->Name == D.Chosen ? "  * " : "    ") << left_justify(Name, Width);
    if (C->Cost.IsReliable)
      Out << formatv(" {0,9:F1} {1,9:F1}  {2}\n", C->Cost.Cycles,
                     C->Cost.LongestCycles, bottleneckName(C->Cost.Bottleneck));
    else
      Out << "   its loops could not be counted\n";
  }
  for (StringRef Word : split(D.Chosen, '.'))
    if (namesStrategy(Word))
      Out << "  " << Word << ": " << meaningOf(Word) << '\n';
  Out << "  modelled for " << D.Profile << ", at counts of ";
  interleaveComma(D.Counts, Out,
                  [&](LikelyCount Likely) { Out << Likely.Count; });
  Out << '\n';
}

static std::string verdictOn(const Decision &D) {
  std::string Text;
  raw_string_ostream Out(Text);
  if (D.Location)
    Out << printable(SourcePlace::of(*D.Location).str()) << ": ";
  Out << D.Kind << " in " << printable(D.Function) << "\n  ";
  if (D.Refused && D.Chosen == StockName && !D.Version &&
      D.Grounds != Decision::Basis::InsideNest)
    Out << (D.Level.empty() ? "" : ("for " + D.Level + ": ").str())
        << "left to LLVM: " << printable(reasonText(*D.Refused))
        << "\n  to change that: " << adviceText(D.Refused->Why) << '\n';
  else
    Out << printable(summary(D)) << '\n';
  return Text;
}

static void printText(ArrayRef<Decision> Decisions, raw_ostream &Out) {
  if (Decisions.empty())
    Out << "No loops are left after LLVM's earlier passes.\n";
  // Unrolling and inlining make copies, which would all say the same.
  MapVector<std::string, SmallVector<const Decision *>, StringMap<unsigned>>
      Alike;
  for (const Decision &D : Decisions)
    Alike[verdictOn(D)].push_back(&D);
  ListSeparator Blank("\n");
  for (const auto &[Verdict, Copies] : Alike) {
    Out << Blank << Verdict;
    const Decision &D = *Copies.front();
    if (!D.Candidates.empty() && D.Grounds != Decision::Basis::InsideNest)
      printCandidates(D, Out);
    if (Copies.size() > 1)
      Out << "  the same for " << Copies.size() << " copies\n";
  }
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
  if (D.Location)
    Region["location"] = SourcePlace::of(*D.Location);
  if (D.Version)
    Region[D.Version->key()] = D.Version->Value;
  if (!D.Level.empty())
    Region["level"] = D.Level;
  if (D.Fingerprint)
    Region["fingerprint"] = spell(D.Fingerprint);
  if (D.Refused)
    Region["refusal"] = json::Object{{"code", reasonCode(D.Refused->Why)},
                                     {"reason", asUTF8(reasonText(*D.Refused))},
                                     {"advice", adviceText(D.Refused->Why)}};
  return Region;
}

void explain(ArrayRef<Decision> Decisions, ReportFormat Format,
             raw_ostream &Out) {
  if (Format == ReportFormat::Text) {
    printText(Decisions, Out);
    return;
  }
  json::Array Regions;
  for (const Decision &D : Decisions)
    Regions.push_back(toJson(D));
  Out << formatv("{0:2}\n",
                 json::Value(json::Object{{"version", ExplainReport::Version},
                                          {"regions", std::move(Regions)}}));
}

} // namespace lanewise
