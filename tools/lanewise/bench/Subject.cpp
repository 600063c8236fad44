#include "bench/Subject.h"
#include "Clang.h"
#include "Language.h"
#include "Output.h"
#include "Process.h"
#include "bench/Isolation.h"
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

namespace {

class Preparer {
public:
  Preparer(const SubjectRequest &Asked, ArrayRef<std::string> Macros,
           ScratchDirectory &Scratch);

  Expected<Subject> run();

private:
  using ModuleOrError = Expected<std::unique_ptr<Module>>;

  ModuleOrError load(StringRef Path, ArrayRef<std::string> Flags);
  Error loadKernel();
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
                                       ArrayRef<std::string> Flags) {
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
  append_range(Compile.Line, Flags);
  append_values(Compile.Line, "-g", "-fPIC", "-fno-semantic-interposition",
                "-fno-lto", "-idirafter", Scratch.path(), "-c", "-emit-llvm",
                "-Xclang", "-disable-llvm-passes", "-o", Output, "-x",
                Language.str(), "--", Path.str());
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

Error Preparer::loadKernel() {
  if (Error Failure = load(Asked.Path, UserFlags).moveInto(Kernel))
    return Failure;
  auto IsMissing = [&](StringRef Name) {
    return functionsNamed(*Kernel, Name).empty();
  };
  // Clang leaves out a static or inline function that nothing calls.
  if (languageOf(Asked.Path) != "ir" &&
      (IsMissing(Asked.Function) || any_of(Asked.Rivals, IsMissing))) {
    std::vector<std::string> Flags = UserFlags;
    Flags.emplace_back("-femit-all-decls");
    if (auto Fuller = expectedToOptional(load(Asked.Path, Flags)))
      Kernel = std::move(*Fuller);
  }
  if (tripleOf(*Kernel).getArch() != Triple(sys::getProcessTriple()).getArch())
    return createStringError("this machine cannot run code for " +
                             tripleOf(*Kernel).getArchName());
  return checkInterrupt();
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
        formatv("cannot make inputs for '{0}': {1}; write a --driver",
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
  if (IsOwnDriver) {
    adoptDriver(*Kernel);
    return Error::success();
  }
  // A flag such as -std=c++20 would be an error in the other language.
  std::vector<std::string> Flags = UserFlags;
  if (languageOf(Asked.DriverPath) != languageOf(Asked.Path) &&
      languageOf(Asked.Path) != "ir")
    erase_if(Flags, [](StringRef Flag) { return Flag.starts_with("-std="); });
  ModuleOrError Driver = Asked.DriverPath.empty()
                             ? generateDriver(F)
                             : load(Asked.DriverPath, Flags);
  if (!Driver)
    return Driver.takeError();
  if (std::optional<StringRef> Missing = missingEntry(**Driver))
    return createStringError("the driver '" + Asked.DriverPath +
                             "' does not define " + *Missing + "()");
  adoptDriver(**Driver);
  if (Linker::linkModules(*Kernel, std::move(*Driver)))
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
  if (Error Failure = joinErrors(
          writeFile(Scratch.path() + "/case.h", CaseHeader),
          writeFile(Scratch.path() + "/lanewise_bench.h", DriverHeader)))
    return Failure;
  if (Error Failure = loadKernel())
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

Expected<Subject> Subject::prepare(const SubjectRequest &Asked,
                                   ArrayRef<std::string> Macros,
                                   ScratchDirectory &Scratch) {
  return Preparer(Asked, Macros, Scratch).run();
}
