#include "Project.h"
#include "CompileCommands.h"
#include "Language.h"
#include "Launch.h"
#include "PluginReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace lanewise;

static Expected<std::vector<CompileCommand>>
selectCommands(const ProjectRequest &Request) {
  Regex Only(Request.Only.empty() ? "." : Request.Only);
  if (std::string Problem; !Only.isValid(Problem))
    return createStringError("--only '" + Request.Only +
                             "' is not a regular expression: " + Problem);
  auto Commands = readCompileCommands(Request.Path);
  if (!Commands)
    return Commands;
  erase_if(*Commands, [&](const CompileCommand &Command) {
    return !languageOf(Command.File).starts_with('c') ||
           !Only.match(Command.File);
  });
  if (Commands->empty())
    return createStringError(
        Request.Path + ": no C or C++ file is listed" +
        (Request.Only.empty() ? ""
                              : " that matches '" + Request.Only.str() + "'"));
  return Commands;
}

static Expected<ExplainReport> explainOne(const CompileCommand &Command,
                                          ArrayRef<std::string> MoreFlags) {
  if (!sys::fs::is_directory(Command.Directory))
    return createStringError("its build directory '" + Command.Directory +
                             "' is missing");
  Expected<Words> Flags =
      withoutOutputs(ArrayRef(Command.Line).drop_front(), Command.Directory);
  if (!Flags)
    return Flags.takeError();
  append_range(*Flags, MoreFlags);
  std::string Options = takeDispatchItems(*Flags);
  // The build may be another compiler's, whose -Werror is not meant for clang.
  append_values(*Flags, "-w", "-canonical-prefixes", "-working-directory",
                Command.Directory);
  Expected<std::string> Text =
      compileForReport(Command.Line.front(), *Flags, Command.File, Options);
  if (!Text)
    return Text.takeError();
  Expected<json::Value> Json = json::parse(*Text);
  if (!Json)
    return createStringError("clang printed something other than one report: " +
                             toString(Json.takeError()));
  return readReport<ExplainReport>(*Json);
}

Expected<ExplainReport>
lanewise::explainProject(const ProjectRequest &Request) {
  Expected<std::vector<CompileCommand>> Commands = selectCommands(Request);
  if (!Commands)
    return Commands.takeError();

  // One for each command, so that the order of finishing does not matter.
  std::vector<ExplainReport> Reports(Commands->size());
  std::mutex Printing;
  size_t Done = 0;
  DefaultThreadPool Pool(hardware_concurrency(Request.Jobs));
  for (auto [Command, Report] : zip(*Commands, Reports))
    Pool.async([&, &Command = Command, &Report = Report] {
      Error Failure = explainOne(Command, Request.Flags).moveInto(Report);
      std::scoped_lock Lock(Printing);
      errs() << formatv("[{0}/{1}] {2}\n", ++Done, Reports.size(),
                        printable(Command.File));
      if (!Failure)
        return;
      Report.Failures = {{Command.File, toString(std::move(Failure))}};
      WithColor::warning(errs(), "lanewise");
      for (StringRef Line : split(Report.Failures.front().Message, '\n'))
        errs() << printable(Line) << '\n';
    });
  Pool.wait();

  ExplainReport All;
  for (ExplainReport &Report : Reports) {
    All.Files += Report.Failures.empty();
    move(Report.Regions, std::back_inserter(All.Regions));
    move(Report.Failures, std::back_inserter(All.Failures));
  }
  if (All.Files == 0)
    return createStringError(Request.Path + ": every file failed");
  return All;
}
