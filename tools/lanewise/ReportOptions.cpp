#include "ReportOptions.h"
#include "OutputFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanewise;

ReportOptions::ReportOptions(cl::SubCommand &Command, bool OffersSarif)
    : OffersSarif(OffersSarif),
      Format("format", cl::sub(Command), cl::init("text"),
             cl::value_desc(OffersSarif ? "text|json|html|sarif"
                                        : "text|json|html"),
             cl::desc("The report's format (default: text)")),
      Path("o", cl::sub(Command), cl::init("-"), cl::value_desc("file"),
           cl::desc("Where to write it (default: standard output)")) {}

Error lanewise::checkOutput(StringRef Path, ArrayRef<std::string> Inputs) {
  if (sys::fs::is_regular_file(Path) && any_of(Inputs, [&](StringRef Input) {
        return sys::fs::equivalent(Path, Input);
      }))
    return createStringError("cannot write '" + Path + "': it is an input");
  return checkWritable(Path);
}

Error ReportOptions::check(ArrayRef<std::string> Inputs) const {
  if (Format != "text" && Format != "json" && Format != "html" && !wantsSarif())
    return createStringError("unknown format '" + Format +
                             "'; the formats are text, json" +
                             (OffersSarif ? ", html and sarif" : " and html"));
  return checkOutput(Path, Inputs);
}

Error ReportOptions::writeText(StringRef Text) const {
  return writeFile(Path, Text);
}

Error ReportOptions::write(const json::Value &Report,
                           PageMaker MakePage) const {
  Expected<std::string> Text =
      Format == "html" ? MakePage(Report) : formatv("{0:2}\n", Report).str();
  return Text ? writeText(*Text) : Text.takeError();
}
