#include "feedback/PlanFile.h"
#include "feedback/Fingerprints.h"
#include "target/JsonText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise {

constexpr int FormatVersion = 1;

PlanPattern PlanEntry::pattern() const {
  PlanPattern Pattern = cantFail(PlanPattern::parse(Plan));
  // A name leaves "r1" out.
  if (Pattern.Lanes && Pattern.Unroll && !Pattern.Rows)
    Pattern.Rows = 1;
  return Pattern;
}

bool PlanEntry::belongsTo(StringRef Symbol, StringRef SourcePath) const {
  return Function == Symbol &&
         (Source.empty() || Source == sys::path::filename(SourcePath));
}

static Expected<PlanEntry> parseEntry(const json::Value &Written) {
  json::Path::Root Root("the entry");
  json::ObjectMapper Fields(Written, Root);
  PlanEntry Entry;
  std::string Digits;
  if (!Fields || !Fields.map("fingerprint", Digits) ||
      !Fields.map("plan", Entry.Plan) ||
      !Fields.map("function", Entry.Function) ||
      !Fields.mapOptional("source", Entry.Source) ||
      !Fields.mapOptional("note", Entry.Note))
    return Root.getError();
  if (StringRef Bare = StringRef(Digits).trim();
      Bare.size() != 16 || !to_integer(Bare, Entry.Fingerprint, 16))
    return createStringError("the fingerprint '" + Digits +
                             "' is not 16 hexadecimal digits");
  Entry.Plan = StringRef(Entry.Plan).trim().lower();
  if (Entry.Plan == DefaultName)
    return Entry;
  if (Error Failure = PlanPattern::parse(Entry.Plan).takeError())
    return Failure;
  return Entry;
}

Expected<PlanFile> PlanFile::parse(StringRef Json) {
  Expected<json::Value> Document = parseJson(Json);
  if (!Document)
    return Document.takeError();
  const json::Object *Fields = Document->getAsObject();
  std::optional<int64_t> Version =
      Fields ? Fields->getInteger("version") : std::nullopt;
  if (!Version)
    return createStringError("not a plan file: it has no version");
  if (Version != FormatVersion)
    return createStringError(
        formatv("plan file version {0}; this build reads version {1}", *Version,
                FormatVersion));
  const json::Array *List = Fields->getArray("plans");
  if (!List)
    return createStringError("not a plan file: it has no list 'plans'");

  PlanFile File;
  if (const json::Value *Others = Fields->get("others")) {
    std::string Word = Others->getAsString().value_or("").trim().lower();
    if (Word == "stock")
      File.leaveOthersToLLVM();
    else if (Word != DefaultName)
      return createStringError(R"('others' must be "stock" or "default")");
  }
  std::map<Fingerprint, size_t> Numbers;
  for (const auto &[Index, Written] : enumerate(*List)) {
    Expected<PlanEntry> Entry = parseEntry(Written);
    if (!Entry)
      return createStringError(
          formatv("entry {0}: {1}", Index + 1, toString(Entry.takeError())));
    if (auto [First, IsNew] = Numbers.emplace(Entry->Fingerprint, Index + 1);
        !IsNew)
      return createStringError(
          formatv("entries {0} and {1} have the same fingerprint",
                  First->second, Index + 1));
    File.Entries.push_back(std::move(*Entry));
  }
  return File;
}

std::string PlanFile::text() const {
  auto Sorted = to_vector(make_pointer_range(Entries));
  sort(Sorted, [](const PlanEntry *X, const PlanEntry *Y) {
    return std::tie(X->Source, X->Function, X->Fingerprint) <
           std::tie(Y->Source, Y->Function, Y->Fingerprint);
  });
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream Json(OS, /*IndentSize=*/2);
  auto Write = [&](const PlanEntry &Entry) {
    if (!Entry.Source.empty())
      Json.attribute("source", Entry.Source);
    Json.attribute("function", Entry.Function);
    Json.attribute("fingerprint", spell(Entry.Fingerprint));
    Json.attribute("plan", Entry.Plan);
    if (!Entry.Note.empty())
      Json.attribute("note", Entry.Note);
  };
  Json.object([&] {
    Json.attribute("version", FormatVersion);
    if (ForOthers)
      Json.attribute("others", ForOthers->Plan);
    Json.attributeArray("plans", [&] {
      for (const PlanEntry *Entry : Sorted)
        Json.object([&] { Write(*Entry); });
    });
  });
  return Text + '\n';
}

const PlanEntry *PlanFile::find(uint64_t Fingerprint) const {
  auto Found = std::ranges::find(Entries, Fingerprint, &PlanEntry::Fingerprint);
  if (Found == Entries.end())
    return ForOthers ? &*ForOthers : nullptr;
  return Found->Plan == DefaultName ? nullptr : &*Found;
}

void PlanFile::set(PlanEntry Entry) {
  erase(Entry.Fingerprint);
  Entries.push_back(std::move(Entry));
}

void PlanFile::erase(uint64_t Fingerprint) {
  erase_if(Entries, [&](const PlanEntry &Entry) {
    return Entry.Fingerprint == Fingerprint;
  });
}

} // namespace lanewise
