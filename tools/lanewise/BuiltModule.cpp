#include "BuiltModule.h"
#include "Clang.h"
#include "Input.h"
#include "ScratchFile.h"
#include "Target.h"
#include "compat/Triples.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace lanewise;

static auto definitionsIn(Module &M) {
  return make_filter_range(M, [](Function &F) { return !F.isDeclaration(); });
}

static void setTarget(Function &F, const TargetMachine &Machine) {
  F.addFnAttr("target-cpu", Machine.getTargetCPU());
  if (!F.hasFnAttribute("target-features"))
    F.addFnAttr("target-features", Machine.getTargetFeatureString());
}

/// An older clang lists features that LLVM has since dropped, and LLVM would
/// warn of each.
static void dropUnknownFeatures(Function &F, const TargetMachine &Machine) {
  ArrayRef<SubtargetFeatureKV> Known =
      Machine.getMCSubtargetInfo()->getAllProcessorFeatures();
  SmallVector<StringRef> Features;
  SplitString(F.getFnAttribute("target-features").getValueAsString(), Features,
              ",");
  erase_if(Features, [&](StringRef Feature) {
    const SubtargetFeatureKV *Found = lower_bound(Known, Feature.drop_front());
    return Found == Known.end() || Found->Key != Feature.drop_front();
  });
  F.addFnAttr("target-features", join(Features, ","));
}

/// The CPU that the first function names, if any does.
static StringRef namedCPU(const Module &M) {
  for (const Function &F : M)
    if (!F.isDeclaration() && F.hasFnAttribute("target-cpu"))
      return F.getFnAttribute("target-cpu").getValueAsString();
  return "";
}

Expected<BuiltModule> BuiltModule::parse(MemoryBufferRef File, StringRef CPU,
                                         LLVMContext &Context) {
  BuiltModule Result;
  if (Error Failure = parseModule(File, CPU.empty() ? "native" : CPU, Context)
                          .moveInto(Result.IR))
    return Failure;
  Module &M = *Result.IR;
  if (CPU.empty())
    CPU = namedCPU(M);
  if (Error Failure = createTarget(tripleOf(M), CPU.empty() ? "native" : CPU)
                          .moveInto(Result.Machine))
    return createStringError(Result.name() + ": " +
                             toString(std::move(Failure)));
  M.setTargetTriple(forTarget(Result.Machine->getTargetTriple()));
  for (Function &F : definitionsIn(M)) {
    if (!F.hasFnAttribute("target-cpu"))
      setTarget(F, *Result.Machine);
    dropUnknownFeatures(F, *Result.Machine);
  }
  if (!definitionsIn(M).empty() &&
      all_of(definitionsIn(M), std::mem_fn(&Function::hasOptNone)))
    WithColor::warning(errs(), "lanewise")
        << Result.name() << ": nothing was optimized; is -O2 missing?\n";
  return Result;
}

Expected<BuiltModule> BuiltModule::read(StringRef Path, StringRef CPU,
                                        LLVMContext &Context) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  return File ? parse(**File, CPU, Context) : File.takeError();
}

/// By its macros, since it may be called cc, or come after a launcher.
static bool isGCC(StringRef Program, ArrayRef<std::string> Command) {
  std::vector<std::string> Line = Command.take_until([](StringRef Word) {
    return Word.starts_with('-') || Word.starts_with('@');
  });
  append_values(Line, "-dM", "-E", "-x", "c", "/dev/null");
  std::string Macros =
      expectedToOptional(capture(Program, Line, "")).value_or("");
  return StringRef(Macros).contains("__GNUC__") &&
         !StringRef(Macros).contains("__clang__");
}

Expected<BuiltModule> BuiltModule::compile(StringRef Command,
                                           ArrayRef<std::string> CommonFlags,
                                           StringRef Source, StringRef CPU,
                                           LLVMContext &Context) {
  Words Given = splitCommand(Command);
  if (Given.empty() || Given.front().empty() || Given.front().starts_with('-'))
    return createStringError(
        "'" + Command + "' should start with a compiler, as in 'clang -O2'");
  ErrorOr<std::string> Program = sys::findProgramByName(Given.front());
  if (!Program || !sys::fs::can_execute(*Program))
    return createStringError("cannot find the compiler '" + Given.front() +
                             "'");
  append_range(Given, CommonFlags);
  std::string Name = join(Given, " ");
  Expected<Words> Line = withoutOutputs(Given);
  if (!Line)
    return Line.takeError();
  // With LTO the vectorizers would not run.
  ScratchFile Output("bc");
  append_values(*Line, "-gline-tables-only", "-fno-lto", "-c", "-emit-llvm",
                "-o", Output.path().str(), Source.str());
  Expected<std::string> Printed =
      capture(*Program, *Line,
              "'" + Name + "' cannot compile '" + Source + "' to LLVM IR");
  if (!Printed && isGCC(*Program, Given)) {
    consumeError(Printed.takeError());
    return createStringError(
        "'" + Command +
        "' is GCC, but diff reads LLVM IR and so needs an LLVM compiler, such "
        "as clang or 'lanewise cc'");
  }
  if (!Printed)
    return Printed.takeError();
  Expected<std::string> Contents = Output.read();
  if (!Contents || Contents->empty()) {
    consumeError(Contents.takeError());
    return createStringError("'" + Name + "' wrote no LLVM IR for '" + Source +
                             "'");
  }
  return parse({*Contents, Name}, CPU, Context);
}

StringRef BuiltModule::architecture() const {
  return Triple::getArchTypeName(tripleOf(*IR).getArch());
}

const Profile *BuiltModule::profile(bool IsAskedFor) const {
  auto ProfileOf = [&](const Function &F) {
    std::optional<lanewise::Target> Own =
        lanewise::Target::of(F, Machine->getTargetTransformInfo(F));
    return Own ? Own->Cpu : nullptr;
  };
  if (!IsAskedFor)
    for (const Function &F : definitionsIn(*IR))
      if (const Profile *Own = ProfileOf(F))
        return Own;
  Function *Probe = Function::Create(
      FunctionType::get(Type::getVoidTy(IR->getContext()), /*isVarArg=*/false),
      Function::ExternalLinkage, "", *IR);
  setTarget(*Probe, *Machine);
  const Profile *Asked = ProfileOf(*Probe);
  Probe->eraseFromParent();
  return Asked;
}

Expected<SmallVector<SourceLoop, 0>> BuiltModule::loops(const Profile &Cpu) {
  SmallVector<SourceLoop, 0> All;
  for (Function &F : definitionsIn(*IR)) {
    TargetTransformInfo TTI = Machine->getTargetTransformInfo(F);
    std::optional<lanewise::Target> Own = lanewise::Target::of(F, TTI);
    if (!Own)
      return createStringError(name() + ": '" + portableName(F.getName()) +
                               "' is built for no vector unit that Lanewise "
                               "models");
    Own->Cpu = &Cpu;
    append_range(All, findSourceLoops(F, *Own, TTI));
  }
  return All;
}
