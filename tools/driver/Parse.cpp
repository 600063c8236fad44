#include "Parse.h"
#include "Target.h"
#include "compat/Triples.h"
#include "compat/Versions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include <mutex>

using namespace llvm;
using namespace lanewise;

/// Newer bitcode sometimes parses, but nothing says that it means the same.
static Error rejectNewerBitcode(MemoryBufferRef Input) {
  std::string Producer =
      expectedToOptional(getBitcodeProducerString(Input)).value_or("");
  StringRef Version = Producer;
  unsigned Major = 0;
  if (!Version.consume_front("LLVM") || Version.consumeInteger(10, Major) ||
      Major <= OwnLLVM)
    return Error::success();
  return createStringError(
      formatv("{0}: written by LLVM {1}, but this build reads LLVM {2}",
              Input.getBufferIdentifier(), Major, OwnLLVM));
}

/// Text does not say which LLVM wrote it, so new syntax looks like any mistake.
static Error parseError(const SMDiagnostic &Problem) {
  std::string Place = Problem.getFilename().str();
  if (Problem.getLineNo() > 0)
    Place +=
        formatv(":{0}:{1}", Problem.getLineNo(), Problem.getColumnNo() + 1);
  return createStringError(formatv("{0}: {1} (malformed IR, or IR from a newer "
                                   "LLVM: this build reads LLVM {2})",
                                   Place, Problem.getMessage(), OwnLLVM));
}

/// The readers' upgrade of debug information aborts on an invalid module, so
/// it is turned off, and verify() does its work.
static void keepReadersFromVerifying() {
  StringRef Name = "disable-auto-upgrade-debug-info";
  cl::getRegisteredOptions().lookup(Name)->addOccurrence(0, Name, "true");
}

static Error verify(Module &M) {
  std::string Problems;
  raw_string_ostream OS(Problems);
  bool BrokenDebugInfo = false;
  if (verifyModule(M, &OS, &BrokenDebugInfo))
    return createStringError(M.getModuleIdentifier() +
                             ": malformed IR: " + StringRef(Problems).rtrim());
  if (BrokenDebugInfo ||
      getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION)
    StripDebugInfo(M);
  return Error::success();
}

Expected<std::unique_ptr<Module>> lanewise::parseModule(MemoryBufferRef File,
                                                        StringRef CPU,
                                                        LLVMContext &Context) {
  StringRef Path = File.getBufferIdentifier(), Contents = File.getBuffer();
  Contents.consume_front("\xEF\xBB\xBF"); // A byte order mark.
  if (Contents.trim().empty())
    return createStringError(Path + ": the file is empty");
  MemoryBufferRef Input(Contents, Path);
  if (Error Failure = rejectNewerBitcode(Input))
    return Failure;

  // Default alignments are fixed while parsing, so a module with no layout
  // needs its target's by then.
  auto SupplyLayout = [&](StringRef TT,
                          StringRef Layout) -> std::optional<std::string> {
    if (!Layout.empty())
      return std::nullopt;
    auto Machine = expectedToOptional(createTarget(Triple(TT), CPU));
    if (!Machine)
      return std::nullopt;
    return (*Machine)->createDataLayout().getStringRepresentation();
  };
  static std::once_flag Once;
  std::call_once(Once, keepReadersFromVerifying);
  SMDiagnostic Problem;
  std::unique_ptr<Module> IR =
      parseIR(Input, Problem, Context, ParserCallbacks(SupplyLayout));
  if (!IR)
    return parseError(Problem);
  if (Error Failure = verify(*IR))
    return Failure;
  return IR;
}

Expected<TargetedModule> lanewise::loadModule(MemoryBufferRef File,
                                              StringRef CPU,
                                              LLVMContext &Context) {
  std::unique_ptr<Module> IR;
  if (Error Failure = parseModule(File, CPU, Context).moveInto(IR))
    return Failure;
  auto Machine = createTarget(tripleOf(*IR), CPU);
  if (!Machine)
    return Machine.takeError();
  retarget(*IR, **Machine);
  return TargetedModule{std::move(*Machine), std::move(IR)};
}
