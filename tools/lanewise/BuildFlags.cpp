#include "BuildFlags.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace lanewise;

/// The value is the next word, or the rest of this one.
constexpr StringLiteral WithValue[] = {"-MF",
                                       "-MJ",
                                       "-MQ",
                                       "-MT",
                                       "-o",
                                       "--output",
                                       "--serialize-diagnostics",
                                       "-fdebug-compilation-dir"};
constexpr StringLiteral Prefixes[] = {"-M",
                                      "-Wp,-M",
                                      "-save-temps",
                                      "--save-temps",
                                      "-save-stats",
                                      "-ftime-trace",
                                      "-fsave-optimization-record",
                                      "-foptimization-record-",
                                      "-ftest-coverage",
                                      "--coverage",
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
  BumpPtrAllocator Allocator;
  auto Expanded = map_to_vector(
      Flags, [](const std::string &Flag) { return Flag.c_str(); });
  if (Error Failure =
          cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
              .setCurrentDir(Directory)
              .expandResponseFiles(Expanded))
    return Failure;

  Words Kept;
  for (size_t Next = 0; Next < Expanded.size();) {
    StringRef Flag = Expanded[Next++];
    auto Starts = [&](StringRef Prefix) { return Flag.starts_with(Prefix); };
    if ((Flag == "-mllvm" || Starts("-X")) && Next < Expanded.size())
      append_values(Kept, Flag.str(), Expanded[Next++]);
    else if (is_contained(WithValue, Flag))
      ++Next;
    else if (none_of(WithValue, Starts) && none_of(Prefixes, Starts) &&
             Flag != "--") // Flags of ours will follow.
      Kept.push_back(Flag.str());
  }
  return Kept;
}
