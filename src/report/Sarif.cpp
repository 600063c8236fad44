#include "report/Sarif.h"
#include "report/ExplainText.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise {

static std::string uriOf(const SourcePlace &Place) {
  std::string Path = Place.shownPath();
  std::string Uri = sys::path::is_absolute(Path) ? "file://" : "";
  for (char C : Path)
    Uri += isAlnum(C) || StringRef("/-._~").contains(C)
               ? std::string(1, C)
               : "%" + toHex(StringRef(&C, 1));
  return Uri;
}

/// SARIF reads square brackets as a link.
static std::string messageOf(const RegionReport &R) {
  std::string Plain = R.Kind + " in " + R.ShortName;
  if (R.Share > 0)
    Plain += " (" + shareText(R.Share) + " of the time)";
  Plain += ": " + R.Summary;
  for (const AdviceReport &Own : R.Advice)
    Plain += "\n" + adviceLine(R, Own);
  std::string Text;
  for (char C : Plain)
    Text += (C == '[' || C == ']' ? "\\" : "") + std::string(1, C);
  return Text;
}

static StringRef ruleOf(const RegionReport &R) {
  if (R.Chosen != "stock" || R.isInsideNest())
    return R.Chosen == "scalar" ? "kept-scalar" : "vectorized";
  return R.Refusal ? StringRef(R.Refusal->Code) : "not-faster";
}

static json::Value resultOf(const RegionReport &R, const SourcePlace &Place) {
  json::Object Lines{{"startLine", Place.Line}};
  if (Place.Column > 0)
    Lines["startColumn"] = Place.Column;
  json::Object Where{{"artifactLocation", json::Object{{"uri", uriOf(Place)}}},
                     {"region", std::move(Lines)}};
  bool CanGain = !all_of(R.Advice, std::mem_fn(&AdviceReport::IsForBuild));
  return json::Object{
      {"ruleId", ruleOf(R).str()},
      {"level", CanGain ? "warning" : "note"},
      {"message", json::Object{{"text", messageOf(R)}}},
      {"locations",
       json::Array{json::Object{{"physicalLocation", std::move(Where)}}}}};
}

json::Value toSarif(const ExplainReport &Report) {
  SetVector<StringRef> Ids;
  json::Array Results, Rules;
  for (const RegionReport &R : Report.Regions)
    if (R.Location && R.Location->Line > 0 && !R.IsInLibrary) {
      Results.push_back(resultOf(R, *R.Location));
      if (Ids.insert(ruleOf(R)))
        Rules.push_back(json::Object{{"id", ruleOf(R).str()}});
    }
  json::Object Tool{{"name", "Lanewise"},
                    {"version", LANEWISE_VERSION},
                    {"rules", std::move(Rules)}};
  json::Object Run{{"tool", json::Object{{"driver", std::move(Tool)}}},
                   {"results", std::move(Results)}};
  return json::Object{{"version", "2.1.0"},
                      {"runs", json::Array{json::Value(std::move(Run))}}};
}

} // namespace lanewise
