// `lanewise explain`: compiles a file, or a project, only for the engine's
// report on it.
#include "CommandLine.h"
#include "ExplainFile.h"
#include "Launch.h"
#include "PluginReport.h"
#include "Project.h"
#include "ReportOptions.h"
#include "Samples.h"
#include "report/ExplainText.h"
#include "report/Pages.h"
#include "report/Ranking.h"
#include "report/Sarif.h"
#include "search/Options.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace lanewise;

namespace {

struct ExplainCommand {
  cl::SubCommand Command{
      "explain",
      "Show what was decided for each loop, and what would make it faster"};
  cl::opt<std::string> Path{
      cl::sub(Command), cl::Positional,
      cl::desc("<source or IR file, or compile_commands.json> "
               "[-- compiler flags]")};
  cl::opt<std::string> CPU{
      "cpu", cl::sub(Command), cl::value_desc("name"),
      cl::desc(
          "The CPU to plan for (default: that of the flags, or else native)")};
  cl::opt<std::string> Profile{
      "perf", cl::sub(Command), cl::value_desc("file"),
      cl::desc("Rank the loops by the samples that 'perf record' wrote there")};
  cl::opt<std::string> Function{
      "function", cl::sub(Command), cl::value_desc("name"),
      cl::desc("List only the loops of this function")};
  cl::opt<bool> Plans{
      "plans", cl::sub(Command),
      cl::desc("List every copy of a loop, with its candidates")};
  cl::opt<std::string> Only{
      "only", cl::sub(Command), cl::value_desc("regex"),
      cl::desc("Of a project, take the files whose paths match")};
  cl::opt<unsigned> Top{
      "top", cl::sub(Command), cl::init(20),
      cl::desc("The regions of a ranking that text lists (default: 20)")};
  cl::opt<unsigned> Jobs{
      "j", cl::sub(Command), cl::Prefix,
      cl::desc("The files to compile at once (default: one a core)")};
  ReportOptions Output{Command, /*OffersSarif=*/true};

  bool isOfProject() const {
    return sys::path::extension(Path).equals_insensitive(".json");
  }
  Error check() const;
  Expected<ExplainReport> gather(Words Flags) const;
  Error selectFunction(std::vector<RegionReport> &Regions) const;
  Error write(ExplainReport Report) const;
};

} // namespace

Error ExplainCommand::check() const {
  if (Path.empty())
    return createStringError("no input file; see 'lanewise explain --help'");
  if (!isOfProject() && (Only.getNumOccurrences() || Jobs.getNumOccurrences() ||
                         (Top.getNumOccurrences() && Profile.empty())))
    return createStringError(
        "--only, --top and -j apply to a compile_commands.json");
  return Output.check({Path, Profile});
}

Expected<ExplainReport> ExplainCommand::gather(Words Flags) const {
  bool HasFlags = !Flags.empty();
  takeDispatchFlag(Flags);
  if (HasFlags && Flags.empty())
    Flags.emplace_back("-g"); // It still describes a build.
  addToOptions("explain=json advise");
  if (Error Failure = Options::fromEnvironment().takeError())
    return Failure;
  if (!isOfProject())
    return explainFile(Path, CPU, Flags);
  Expected<Words> ForCPU = CPU.empty() ? Words() : flagsForCPU(CPU);
  if (!ForCPU)
    return ForCPU.takeError();
  append_range(*ForCPU, Flags);
  return explainProject({Path, Only, *ForCPU, Jobs});
}

Error ExplainCommand::selectFunction(std::vector<RegionReport> &Regions) const {
  auto IsNamed = [&](StringRef Name) {
    StringRef Bare = Name.split('(').first;
    return Name == Function || Bare == Function ||
           Bare.ends_with("::" + Function);
  };
  erase_if(Regions, [&](const RegionReport &R) {
    return !IsNamed(R.ShortName) && !IsNamed(R.Function);
  });
  if (Regions.empty())
    return createStringError("no function named '" + Function +
                             "' has a loop left after LLVM's earlier passes");
  return Error::success();
}

Error ExplainCommand::write(ExplainReport Report) const {
  if (Output.wantsSarif()) {
    mergeCopies(Report.Regions, /*OnlyIfAlike=*/false);
    return Output.write(toSarif(Report), nullptr);
  }
  if (!Output.wantsText())
    return Output.write(Report, explainPage);
  std::string Text;
  raw_string_ostream OS(Text);
  if (Report.Samples)
    printByTime(Report, Top, Plans, OS);
  else if (isOfProject() && Function.empty() && !Plans)
    printRanking(Report, Top, OS);
  else
    printInSourceOrder(std::move(Report), Plans, OS);
  return Output.writeText(Text);
}

Error lanewise::runExplain(Arguments Args) {
  ExplainCommand Asked;
  Arguments Pasted = parseOptionsAndFlags(Asked.Command, Args);
  if (Error Failure = Asked.check())
    return Failure;
  Expected<Words> Flags = withoutOutputs(Words(Pasted.begin(), Pasted.end()));
  if (!Flags)
    return Flags.takeError();
  Expected<Samples> Time =
      Asked.Profile.empty() ? Samples() : readSamples(Asked.Profile);
  if (!Time)
    return Time.takeError();
  Expected<ExplainReport> Report = Asked.gather(std::move(*Flags));
  if (!Report)
    return Report.takeError();

  if ((Report->Samples = Time->Count)) {
    shareOut(Time->Spots, *Report);
    if (Report->Regions.empty() || Report->Regions.front().Share == 0)
      return createStringError("no sample is in a loop of '" + Asked.Path +
                               "'; most are in " +
                               printable(Report->Elsewhere.front().Name) +
                               ". Was the program built from it, with -g?");
  } else {
    erase_if(Report->Regions, std::mem_fn(&RegionReport::isBareNest));
    if (Asked.isOfProject())
      rank(Report->Regions);
  }
  if (!Asked.Function.empty())
    if (Error Failure = Asked.selectFunction(Report->Regions))
      return Failure;
  return Asked.write(std::move(*Report));
}
