#include "report/Survey.h"
#include "feedback/Fingerprints.h"
#include "report/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace lanewise {

static json::Array toJson(ArrayRef<RunPrice> Prices) {
  json::Array List;
  for (const RunPrice &Price : Prices)
    if (Price.Cycles)
      List.push_back(
          json::Object{{"run", Price.Run},
                       {"cycles", *Price.Cycles},
                       {"bottleneck", bottleneckName(Price.Bottleneck)}});
  return List;
}

static json::Object toJson(const Function &F, const Decision &D) {
  StringMap<const Candidate *> Cheapest;
  for (const Candidate &C : D.Candidates)
    if (const Candidate *&Known = Cheapest[C.Name];
        !Known || C.Cost.Cycles < Known->Cost.Cycles)
      Known = &C;
  json::Object Candidates;
  for (const auto &[Name, C] : Cheapest)
    Candidates[C->Name] = toJson(C->InRuns);
  StringRef Source = F.getParent()->getSourceFileName();
  return json::Object{
      {"fingerprint", D.Fingerprint},
      {"symbol", asUTF8(stableName(F))},
      {"source", asUTF8(sys::path::filename(Source))},
      {"function", asUTF8(D.Function)},
      {"kind", D.Kind},
      {"location", D.Location ? toJSON(SourcePlace::of(*D.Location)) : nullptr},
      {"profile", D.Profile},
      {"chosen", D.Chosen},
      {"follows", D.FollowsPlanFile},
      {"vectors", any_of(D.Candidates,
                         [](const Candidate &C) { return C.Cost.HasVectors; })},
      {"candidates", std::move(Candidates)},
      {"as_chosen", toJson(D.ChosenInRuns)}};
}

Error writeSurvey(const Function &F, ArrayRef<Decision> Decisions,
                  StringRef Path) {
  std::string Lines;
  for (const Decision &D : Decisions)
    raw_string_ostream(Lines) << json::Value(toJson(F, D)) << '\n';
  if (Lines.empty())
    return Error::success();
  std::error_code Failure;
  raw_fd_ostream File(Path, Failure, sys::fs::OF_Append);
  if (Failure)
    return createFileError(Path, Failure);
  // In one write, since other compilers append to the same file.
  File.SetUnbuffered();
  File << Lines;
  Failure = File.error();
  File.clear_error();
  return Failure ? createFileError(Path, Failure) : Error::success();
}

static bool fromJSON(const json::Value &Written, Predictions &Prices,
                     json::Path At) {
  const json::Array *List = Written.getAsArray();
  return List && all_of(*List, [&](const json::Value &Item) {
           json::ObjectMapper Fields(Item, At);
           uint64_t Run = 0;
           return Fields && Fields.map("run", Run) &&
                  Fields.map("cycles", Prices[Run].Cycles) &&
                  Fields.map("bottleneck", Prices[Run].Bottleneck);
         });
}

static bool fromJSON(const json::Value &Written, SurveyedRegion &R,
                     json::Path At) {
  json::ObjectMapper Fields(Written, At);
  return Fields && Fields.map("fingerprint", R.Fingerprint) &&
         Fields.map("symbol", R.Symbol) && Fields.map("source", R.Source) &&
         Fields.map("function", R.Function) && Fields.map("kind", R.Kind) &&
         Fields.map("location", R.Location) &&
         Fields.map("profile", R.Profile) && Fields.map("chosen", R.Chosen) &&
         Fields.map("follows", R.FollowsPlanFile) &&
         Fields.map("vectors", R.HasVectors) &&
         Fields.map("candidates", R.Candidates) &&
         Fields.map("as_chosen", R.AsChosen);
}

Expected<std::vector<SurveyedRegion>> readSurvey(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  std::vector<SurveyedRegion> Regions;
  std::set<uint64_t> Seen;
  for (line_iterator Line(**File); !Line.is_at_end(); ++Line) {
    Expected<SurveyedRegion> Next = json::parse<SurveyedRegion>(*Line);
    if (!Next)
      return createFileError(Path, Line.line_number(), Next.takeError());
    if (Seen.insert(Next->Fingerprint).second)
      Regions.push_back(std::move(*Next));
  }
  return Regions;
}

} // namespace lanewise
