#include "Samples.h"
#include "Clang.h"
#include "Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <map>

using namespace llvm;
using namespace lanewise;

namespace {

struct Mapping {
  uint64_t Start, Size, Offset;
};

/// What was sampled in one program or library.
struct Image {
  SmallVector<Mapping, 1> Mappings;
  std::string BuildId;
  /// By the offset in the file, or Unmapped.
  std::map<uint64_t, double> Periods;
  static constexpr uint64_t Unmapped = UINT64_MAX;
};

struct Recording {
  std::map<std::string, Image> Images;
  /// Of several events, only the first counts.
  std::string Event;
  int64_t Count = 0;
  double Total = 0;

  void readLine(StringRef Line);
};

} // namespace

static uint64_t numberOf(StringRef Text, unsigned Radix = 0) {
  uint64_t Number = 0;
  return to_integer(Text, Number, Radix) ? Number : 0;
}

void Recording::readLine(StringRef Line) {
  static const Regex Map(
      R"(PERF_RECORD_MMAP2? [^[]*\[(0x[0-9a-f]+)\((0x[0-9a-f]+)\) @ ([0-9a-fx]+)[^]]*\]: [^ ]+ (.*)$)");
  SmallVector<StringRef, 5> Parts;
  if (Line.contains("PERF_RECORD_MMAP")) {
    if (Map.match(Line, &Parts))
      Images[Parts[4].str()].Mappings.push_back(
          {numberOf(Parts[1]), numberOf(Parts[2]), numberOf(Parts[3])});
    return;
  }
  // As in "250000 cpu-clock:  55d0c1a2 (/bin/app)".
  auto [Figures, File] = Line.rtrim().split(" (");
  SplitString(Figures, Parts);
  if (Parts.size() != 3 || !File.consume_back(")") ||
      (!Event.empty() && Parts[1] != Event))
    return;
  Event = Parts[1];
  Image &Own = Images[File.str()];
  uint64_t Address = numberOf(Parts[2], 16), Offset = Image::Unmapped;
  for (const Mapping &Some : Own.Mappings)
    if (Address - Some.Start < Some.Size)
      Offset = Address - Some.Start + Some.Offset;
  auto Period = static_cast<double>(numberOf(Parts[0]));
  Own.Periods[Offset] += Period;
  Total += Period;
  ++Count;
}

static Expected<Recording> readRecording(StringRef Path) {
  if (std::error_code Missing =
          sys::fs::access(Path, sys::fs::AccessMode::Exist))
    return createFileError(Path, Missing);
  Expected<std::string> Perf = findOnPath("perf");
  if (!Perf)
    return Perf.takeError();
  auto Ask = [&](std::vector<std::string> Line) {
    Line.insert(Line.begin(), *Perf);
    Line.push_back("--input=" + Path.str());
    return capture(*Perf, Line, "perf cannot read '" + Path + "'");
  };
  Expected<std::string> Script =
      Ask({"script", "--fields=period,event,ip,dso", "--show-mmap-events",
           "--hide-call-graph"});
  if (!Script)
    return Script.takeError();
  Recording All;
  for (StringRef Line : split(*Script, '\n'))
    All.readLine(Line);
  if (All.Total == 0)
    return createStringError("'" + Path +
                             "' has no samples: record a longer run");
  Expected<std::string> Ids = Ask({"buildid-list"});
  if (!Ids)
    return Ids.takeError();
  for (StringRef Line : split(*Ids, '\n'))
    if (auto [Id, File] = Line.split(' '); !File.empty())
      All.Images[File.ltrim().str()].BuildId = Id;
  return All;
}

static std::optional<uint64_t> addressAt(const object::ELF64LEObjectFile &File,
                                         uint64_t Offset) {
  if (auto Segments = expectedToOptional(File.getELFFile().program_headers()))
    for (const auto &Segment : *Segments)
      if (Segment.p_type == ELF::PT_LOAD &&
          Offset - Segment.p_offset < Segment.p_filesz)
        return Offset - Segment.p_offset + Segment.p_vaddr;
  return std::nullopt;
}

/// The compiler gives what it has merged no line, so that takes the line of the
/// code before it.
static DIInliningInfo callsAt(symbolize::LLVMSymbolizer &Symbols,
                              const std::string &Path, uint64_t Address) {
  constexpr uint64_t Farthest = 128;
  auto At = [&](uint64_t Some) {
    return expectedToOptional(
               Symbols.symbolizeInlinedCode(
                   Path, {Some, object::SectionedAddress::UndefSection}))
        .value_or(DIInliningInfo());
  };
  auto Outermost = [](const DIInliningInfo &Calls) {
    uint32_t Depth = Calls.getNumberOfFrames();
    return Depth ? Calls.getFrame(Depth - 1) : DILineInfo();
  };
  DIInliningInfo Own = At(Address);
  for (uint64_t Back : seq(std::min(Address, Farthest))) {
    DIInliningInfo Near = At(Address - Back);
    if (Outermost(Near).FunctionName != Outermost(Own).FunctionName)
      break;
    if (Near.getNumberOfFrames() && Near.getFrame(0).Line)
      return Near;
    if (!Outermost(Own).Line)
      Own = Near;
  }
  return Own;
}

static void addFrames(const DIInliningInfo &Calls, Spot &Own) {
  for (uint32_t Depth : seq(Calls.getNumberOfFrames())) {
    const DILineInfo &Frame = Calls.getFrame(Depth);
    if (Frame.Line)
      Own.Frames.push_back({.File = Frame.FileName, .Line = Frame.Line});
    if (Frame.FunctionName != DILineInfo::BadString)
      Own.Owner = StringRef(Frame.FunctionName).split('(').first;
  }
}

static Error addSpots(const std::string &Path, const Image &Own, double Total,
                      std::vector<Spot> &Spots) {
  // The kernel, and code that was made at run time, have no such file.
  auto Opened = expectedToOptional(object::ObjectFile::createObjectFile(Path));
  auto *File = Opened ? dyn_cast<object::ELF64LEObjectFile>(Opened->getBinary())
                      : nullptr;
  if (File && !StringRef(toHex(object::getBuildID(File), /*LowerCase=*/true))
                   .starts_with(StringRef(Own.BuildId).rtrim('0')))
    return createStringError(
        "'" + Path +
        "' has been rebuilt since it was profiled: record it again");
  symbolize::LLVMSymbolizer Symbols;
  for (auto [Offset, Period] : Own.Periods) {
    Spot &Next = Spots.emplace_back(
        Spot{{}, sys::path::filename(Path).str(), Period / Total});
    if (std::optional<uint64_t> Address =
            File ? addressAt(*File, Offset) : std::nullopt)
      addFrames(callsAt(Symbols, Path, *Address), Next);
  }
  return Error::success();
}

Expected<Samples> lanewise::readSamples(StringRef Path) {
  Expected<Recording> All = readRecording(Path);
  if (!All)
    return All.takeError();
  Samples Result{All->Count};
  for (const auto &[File, Own] : All->Images)
    if (!Own.Periods.empty())
      if (Error Failure = addSpots(File, Own, All->Total, Result.Spots))
        return Failure;
  if (all_of(Result.Spots, [](const Spot &Own) { return Own.Frames.empty(); }))
    return createStringError("the program that '" + Path +
                             "' sampled has no debug information: build it "
                             "with -g, and record it again");
  return Result;
}
