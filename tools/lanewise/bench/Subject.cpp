#include "bench/Subject.h"
#include "Clang.h"
#include "Language.h"
#include "Output.h"
#include "Process.h"
#include "bench/DriverSupport.h"
#include "bench/Isolation.h"
#include "bench/Skeleton.h"
#include "compat/Triples.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace lanewise;

static constexpr StringLiteral CaseHeader =
#include "CaseHeader.inc"
    ;
static constexpr StringLiteral DriverHeader =
#include "DriverHeader.inc"
    ;
static constexpr StringLiteral ContainerHeader =
#include "ContainerHeader.inc"
    ;

namespace {

class Preparer {
public:
  Preparer(const SubjectRequest &Asked, ArrayRef<std::string> Macros,
           ScratchDirectory &Scratch);

  Expected<Subject> run();
  Expected<std::string> draft();

private:
  using ModuleOrError = Expected<std::unique_ptr<Module>>;

  ModuleOrError load(StringRef Path, ArrayRef<std::string> Flags,
                     const std::string &HeaderList = "");
  ModuleOrError loadWhole(StringRef Path, std::vector<std::string> Flags);
  Error loadKernel();
  Error loadDriver();
  Expected<Function *> findFunction(StringRef Name);
  ModuleOrError generateDriver(const Function &F);
  Error addDriver(const Function &F);
  Expected<std::string> writeVariant(StringRef Symbol, StringRef Callee);

  const SubjectRequest &Asked;
  ScratchDirectory &Scratch;
  /// Ours, which the user's may override.
  std::vector<std::string> BaseLine, UserFlags;
  LLVMContext Context;
  std::string Diagnostics;
  std::unique_ptr<Module> Kernel;
  /// The user's, unless it has taken the kernel's place.
  std::unique_ptr<Module> Driver;
  Subject Result;
};

} // namespace

Preparer::Preparer(const SubjectRequest &Asked, ArrayRef<std::string> Macros,
                   ScratchDirectory &Scratch)
    : Asked(Asked), Scratch(Scratch), UserFlags(Asked.Flags) {
  bool IsX86 = Triple(sys::getProcessTriple()).isX86();
  // Aligned, so that where a function happens to land does not decide its
  // speed.
  BaseLine = {llvmProgram("clang"), (IsX86 ? "-march=" : "-mcpu=") + Asked.CPU,
              "-O3", "-falign-functions=64", "-Qunused-arguments"};
  append_range(UserFlags, Macros);
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Info, void *Into) {
        raw_string_ostream OS(*static_cast<std::string *>(Into));
        DiagnosticPrinterRawOStream Printer(OS);
        if (Info->getSeverity() == DS_Error)
          Info->print(Printer);
      },
      &Diagnostics);
}

Preparer::ModuleOrError Preparer::load(StringRef Path,
                                       ArrayRef<std::string> Flags,
                                       const std::string &HeaderList) {
  StringRef Language = languageOf(Path);
  if (Language.empty())
    return createStringError("cannot tell the language of '" + Path +
                             "': expected C (.c), C++ (.cpp) or IR (.ll, .bc)");
  if (Language == "ir") {
    Expected<TargetedModule> Unit = readModule(Path, Asked.CPU, Context);
    if (!Unit)
      return Unit.takeError();
    return std::move(Unit->IR);
  }
  if (auto File = readFile(Path); !File)
    return File.takeError();
  if (Language == "c++")
    Result.LinkLine.emplace_back("--driver-mode=g++");
  std::string Output = Scratch.newPath("bc");
  Invocation Compile{BaseLine};
  if (!HeaderList.empty())
    Compile.Variables = {"CC_PRINT_HEADERS=1",
                         "CC_PRINT_HEADERS_FILE=" + HeaderList};
  append_range(Compile.Line, Flags);
  append_values(Compile.Line, "-g", "-fstandalone-debug", "-fPIC",
                "-fno-semantic-interposition", "-fno-lto", "-idirafter",
                Scratch.path(), "-c", "-emit-llvm", "-Xclang",
                "-disable-llvm-passes", "-o", Output, "-x", Language.str(),
                "--", Path.str());
  Expected<Completion> Done = runProgram(Compile);
  if (!Done)
    return Done.takeError();
  if (!Done->Failure.empty())
    return createStringError("cannot compile '" + Path + "':\n" +
                             StringRef(Done->Errors).rtrim());
  auto Bitcode = readFile(Output);
  if (!Bitcode)
    return Bitcode.takeError();
  return parseBitcodeFile(**Bitcode, Context);
}

/// Clang leaves out a static or inline function that nothing calls.
Preparer::ModuleOrError Preparer::loadWhole(StringRef Path,
                                            std::vector<std::string> Flags) {
  ModuleOrError Loaded = load(Path, Flags);
  auto IsMissing = [&](StringRef Name) {
    return functionsNamed(**Loaded, Name).empty();
  };
  if (!Loaded || languageOf(Path) == "ir" ||
      (!IsMissing(Asked.Function) && none_of(Asked.Rivals, IsMissing)))
    return Loaded;
  Flags.emplace_back("-femit-all-decls");
  if (auto Fuller = expectedToOptional(load(Path, Flags)))
    return std::move(*Fuller);
  return Loaded;
}

Error Preparer::loadKernel() {
  for (auto [Name, Text] : {std::pair("/case.h", CaseHeader),
                            {"/lanewise_bench.h", DriverHeader},
                            {"/lanewise_containers.h", ContainerHeader}})
    if (Error Failure = writeFile(Scratch.path() + Name, Text))
      return Failure;
  if (Error Failure = loadWhole(Asked.Path, UserFlags).moveInto(Kernel))
    return Failure;
  if (tripleOf(*Kernel).getArch() != Triple(sys::getProcessTriple()).getArch())
    return createStringError("this machine cannot run code for " +
                             tripleOf(*Kernel).getArchName());
  return checkInterrupt();
}

/// Whether a line of the file \p List leads to \p Path.
static bool isListed(StringRef Path, StringRef List) {
  auto Lines = MemoryBuffer::getFile(List);
  return Lines &&
         any_of(split((*Lines)->getBuffer(), '\n'), [&](StringRef Line) {
           return sys::fs::equivalent(Line, Path);
         });
}

/// A driver that includes the source is the whole program: a second copy of the
/// source would have static variables of its own.
Error Preparer::loadDriver() {
  if (Asked.DriverPath.empty())
    return Error::success();
  // A flag such as -std=c++20 would be an error in the other language.
  std::vector<std::string> Flags = UserFlags;
  if (languageOf(Asked.DriverPath) != languageOf(Asked.Path) &&
      languageOf(Asked.Path) != "ir")
    erase_if(Flags, [](StringRef Flag) { return Flag.starts_with("-std="); });
  // So that a driver can include the source from anywhere.
  StringRef Folder = sys::path::parent_path(Asked.Path);
  append_values(Flags, "-idirafter", Folder.empty() ? "." : Folder.str());
  std::string HeaderList = Scratch.newPath("txt");
  if (Error Failure =
          load(Asked.DriverPath, Flags, HeaderList).moveInto(Driver))
    return Failure;
  if (std::optional<StringRef> Missing = missingEntry(*Driver))
    return createStringError("the driver '" + Asked.DriverPath +
                             "' does not define " + *Missing + "()");
  if (!isListed(Asked.Path, HeaderList))
    return Error::success();
  Driver.reset();
  return loadWhole(Asked.DriverPath, Flags).moveInto(Kernel);
}

Expected<Function *> Preparer::findFunction(StringRef Name) {
  SmallVector<Function *> Found = functionsNamed(*Kernel, Name);
  if (Found.empty())
    return createStringError("'" + Asked.Path + "' defines no function '" +
                             Name + "'");
  if (Found.size() > 1)
    return createStringError(
        "'" + Name + "' is ambiguous; name one of:\n  " +
        join(map_range(Found,
                       [](Function *F) { return demangle(F->getName()); }),
             "\n  "));
  return Found.front();
}

Preparer::ModuleOrError Preparer::generateDriver(const Function &F) {
  Expected<Signature> Called = Signature::of(F);
  if (!Called)
    return createStringError(
        formatv("cannot make inputs for '{0}': {1}; write a --driver, starting "
                "from what --print-driver prints",
                Asked.Function, toString(Called.takeError())));
  if (Error Failure =
          generateInputs(std::move(*Called), Asked.Settings, Asked.Arrays)
              .moveInto(Result.Generated))
    return Failure;
  std::string Path = Scratch.newPath("c");
  if (Error Failure = writeFile(Path, Result.Generated->Driver))
    return Failure;
  return load(Path, {});
}

Error Preparer::addDriver(const Function &F) {
  bool IsOwnDriver =
      Asked.DriverPath.empty() && !Asked.Generates && !missingEntry(*Kernel);
  const ArrayFlags &Arrays = Asked.Arrays;
  if ((IsOwnDriver || !Asked.DriverPath.empty()) &&
      Arrays.Sizes.size() + Arrays.Values.size() + Arrays.Types.size() > 0)
    return createStringError(
        Twine("--size, --values and --type are for generated inputs, but there "
              "is a driver") +
        (IsOwnDriver ? " in the file; add --generate to ignore it" : ""));
  if (IsOwnDriver || (!Asked.DriverPath.empty() && !Driver)) {
    adoptDriver(*Kernel);
    return Error::success();
  }
  if (!Driver)
    if (Error Failure = generateDriver(F).moveInto(Driver))
      return Failure;
  adoptDriver(*Driver);
  if (Linker::linkModules(*Kernel, std::move(Driver)))
    return createStringError("cannot link the driver with '" + Asked.Path +
                             "': " + Diagnostics);
  return Error::success();
}

Expected<std::string> Preparer::writeVariant(StringRef Symbol,
                                             StringRef Callee) {
  TargetedModule Variant{nullptr, CloneModule(*Kernel)};
  Function *Measured = Variant.IR->getFunction(Callee);
  // A rival may itself call the function that it stands in for.
  if (Symbol != Callee)
    Variant.IR->getFunction(Symbol)->replaceUsesWithIf(Measured, [&](Use &U) {
      auto *Caller = dyn_cast<Instruction>(U.getUser());
      return !Caller || Caller->getFunction() != Measured;
    });
  trimAround(*Measured);
  if (Measured->use_empty())
    return createStringError("the driver never calls '" + Asked.Function + "'");
  Result.HasLooseFloats |= hasLooseFloats(*Measured);
  std::string Path = Scratch.newPath("bc");
  if (Error Failure = writeModule(Variant, OutputFormat::Bitcode, Path))
    return Failure;
  return Path;
}

Expected<Subject> Preparer::run() {
  Result.LinkLine = BaseLine;
  append_range(Result.LinkLine, UserFlags);
  append_values(Result.LinkLine, "-fPIC", "-fno-lto", "-shared", "-fuse-ld=lld",
                "-Wl,-Bsymbolic", "-lm");
  if (Error Failure = loadKernel())
    return Failure;
  if (Error Failure = loadDriver())
    return Failure;
  Expected<Function *> F = findFunction(Asked.Function);
  if (!F)
    return F.takeError();
  if (is_contained({"setup", "run", "check"}, Asked.Function) &&
      Asked.DriverPath.empty() && !Asked.Generates && !missingEntry(*Kernel))
    return createStringError(
        "'" + Asked.Function +
        "' is the driver's; name the function that run() calls");
  hideFromCallers(**F);
  // Linking may replace the functions, but not their names.
  std::vector<std::string> Symbols{(*F)->getName().str()};
  for (StringRef Name : Asked.Rivals) {
    Expected<Function *> Rival = findFunction(Name);
    if (!Rival)
      return Rival.takeError();
    if ((*Rival)->getFunctionType() != (*F)->getFunctionType())
      return createStringError("'" + Name + "' does not have the type of '" +
                               Asked.Function + "'");
    hideFromCallers(**Rival);
    Symbols.push_back((*Rival)->getName().str());
  }
  if (Error Failure = addDriver(**F))
    return Failure;
  if (Kernel->getFunction((DriverPrefix + "release").str()))
    spareBuffersFromDelete(*Kernel);
  stripNonLineTableDebugInfo(*Kernel);

  if (Error Failure =
          writeVariant(Symbols[0], Symbols[0]).moveInto(Result.Bitcode))
    return Failure;
  for (StringRef Rival : drop_begin(Symbols))
    if (Error Failure = writeVariant(Symbols[0], Rival)
                            .moveInto(Result.RivalBitcodes.emplace_back()))
      return Failure;
  return std::move(Result);
}

Expected<std::string> Preparer::draft() {
  if (Error Failure = loadKernel())
    return Failure;
  Expected<Function *> F = findFunction(Asked.Function);
  if (!F)
    return F.takeError();
  std::optional<Signature> Called = expectedToOptional(Signature::of(**F));
  auto IsKnown = [](const Parameter &P) { return P.Type != nullptr; };
  if (Called &&
      (all_of(Called->Parameters, IsKnown) || !Asked.Arrays.Types.empty())) {
    Expected<GeneratedInputs> Made =
        generateInputs(std::move(*Called), Asked.Settings, Asked.Arrays);
    if (!Made)
      return Made.takeError();
    return std::move(Made->Driver);
  }
  StringRef Language = languageOf(Asked.Path);
  return Language == "ir" ? skeletonForIR(**F)
                          : skeletonFor(**F, sys::path::filename(Asked.Path),
                                        /*IsCxx=*/Language == "c++");
}

Expected<std::string> lanewise::draftDriver(const SubjectRequest &Asked,
                                            ArrayRef<std::string> Macros) {
  ScratchDirectory Scratch;
  return Preparer(Asked, Macros, Scratch).draft();
}

Expected<Subject> Subject::prepare(const SubjectRequest &Asked,
                                   ArrayRef<std::string> Macros,
                                   ScratchDirectory &Scratch) {
  return Preparer(Asked, Macros, Scratch).run();
}
