#include "BuildFlags.h"
#include "ClangLine.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace lanewise;

constexpr StringLiteral OutputPrefixes[] = {"-o",
                                            "--output",
                                            "-M",
                                            "-Wp,-M",
                                            "--dependencies",
                                            "--user-dependencies",
                                            "--write-dependencies",
                                            "--write-user-dependencies",
                                            "-serialize-diagnostics",
                                            "--serialize-diagnostics",
                                            "-save-temps",
                                            "--save-temps",
                                            "-save-stats",
                                            "-ftime-trace",
                                            "-fsave-optimization-record",
                                            "-foptimization-record-",
                                            "-ftest-coverage",
                                            "--coverage",
                                            "-fdebug-compilation-dir",
                                            "-fdebug-prefix-map=",
                                            "-ffile-prefix-map=",
                                            "-ffile-compilation-dir="};

Words lanewise::splitCommand(StringRef Line) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Parts;
  cl::TokenizeGNUCommandLine(Line, Saver, Parts);
  return {Parts.begin(), Parts.end()};
}

Expected<Words> lanewise::withoutOutputs(ArrayRef<std::string> Flags,
                                         StringRef Directory) {
  Expected<ClangLine> Line = ClangLine::read(Flags, Directory);
  if (!Line)
    return Line.takeError();
  Words Kept;
  for (const ClangArgument &Arg : Line->Parts)
    if (none_of(OutputPrefixes, [&](StringRef Prefix) {
          return Arg.spelling().starts_with(Prefix);
        }))
      append_range(Kept, Arg.Words);
  return Kept;
}
