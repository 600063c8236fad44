// `lanewise html`: makes the page of a report that was stored as JSON.
#include "CommandLine.h"
#include "JsonFile.h"
#include "OutputFile.h"
#include "ReportOptions.h"
#include "report/BenchReport.h"
#include "report/DiffReport.h"
#include "report/ExplainReport.h"
#include "report/Pages.h"

using namespace llvm;
using namespace lanewise;

static Expected<std::string> pageOf(const json::Value &Report) {
  const json::Object *Fields = Report.getAsObject();
  if (Fields && Fields->getString("command") == "bench")
    return benchPage(Report);
  if (Fields && Fields->get("regions"))
    return explainPage(Report);
  if (Fields && Fields->get("functions"))
    return diffPage(Report);
  // A newer report need not have any of those fields.
  if (Fields && Fields->get("version"))
    if (Error Failure = checkVersion(
            Report, std::max({BenchReport::Version, DiffReport::Version,
                              ExplainReport::Version})))
      return Failure;
  return createStringError("this is not a report of explain, diff or bench");
}

Error lanewise::runHtml(Arguments Args) {
  cl::SubCommand Command("html", "Make a page of a stored JSON report");
  cl::opt<std::string> Path(cl::sub(Command), cl::Positional,
                            cl::desc("<report>"));
  cl::opt<std::string> OutputPath(
      "o", cl::sub(Command), cl::init("-"), cl::value_desc("file"),
      cl::desc("Where to write it (default: standard output)"));
  parseOptions(Command, Args);

  if (Path.empty())
    return createStringError("no input file; see 'lanewise html --help'");
  if (Error Failure = checkOutput(OutputPath, Path.getValue()))
    return Failure;
  Expected<json::Value> Report = readJsonFile(Path);
  if (!Report)
    return Report.takeError();
  Expected<std::string> Page = pageOf(*Report);
  if (!Page)
    return createStringError(Path + ": " + toString(Page.takeError()));
  return writeFile(OutputPath, *Page);
}
