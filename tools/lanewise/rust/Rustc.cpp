#include "rust/Rustc.h"
#include "Clang.h"
#include "Fingerprint.h"
#include "Launch.h"
#include "ScratchDirectory.h"
#include "ScratchFile.h"
#include "Toolchain.h"
#include "compat/Versions.h"
#include "rust/RustcLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace lanewise;

constexpr const char *ModeVariable = "LANEWISE_CARGO",
                     *InnerWrapperVariable = "LANEWISE_RUSTC_WRAPPER";

static bool isSupported(const Triple &Target) {
  return Target.isOSLinux() &&
         (Target.getArch() == Triple::x86_64 || Target.isAArch64());
}

static Error linkWithPlugin(RustcLine &Line) {
  Expected<std::vector<std::string>> Flags = flagsToLoadPluginInLinker();
  if (!Flags)
    return Flags.takeError();
  append_values(*Flags, "-fuse-ld=lld", "-B" + llvmFolder());
  for (const std::string &Flag : *Flags)
    Line.add("-Clink-arg=" + Flag);
  // Such as the list that bisect= prints.
  if (sys::Process::GetEnv("LANEWISE_OPTIONS"))
    Line.add("--force-warn=linker-messages");
  return Error::success();
}

static bool isExplaining() {
  return sys::Process::GetEnv(ModeVariable) == "explain" &&
         sys::Process::GetEnv("CARGO_PRIMARY_PACKAGE");
}

/// Returns whether \p Rustc links with an lld of its own that is too old for
/// the plugin.
static Expected<bool> checkVersionOf(const std::string &Rustc) {
  Expected<std::string> Banner =
      capture(Rustc, {Rustc, "-vV"}, "cannot run '" + Rustc + "'");
  if (!Banner)
    return Banner.takeError();
  // The linker reads the bitcode of its own LLVM, and of older ones.
  unsigned Linker = llvmVersionOf("clang");
  ArrayRef<SupportedLLVM> Fitting =
      ArrayRef(SupportedLLVMs).take_while([&](const SupportedLLVM &Some) {
        return Some.Major <= Linker;
      });
  std::optional<unsigned> Major = llvmVersionIn(*Banner);
  if (Major >= Fitting.front().Major && Major <= Linker)
    return Major < Linker && !Regex("release: 1\\.8[0-9]\\.").match(*Banner);
  return createStringError(formatv(
      "'{0}' has LLVM {1}, but Lanewise on LLVM {2} needs Rust {3} to {4}, as "
      "with 'rustup override set {5}'",
      Rustc, Major ? std::to_string(*Major) : "of an unknown version", Linker,
      Fitting.front().FirstRust, Fitting.back().LastRust,
      Fitting.back().FirstRust));
}

/// Cargo rebuilds what was built by a rustc that describes itself otherwise. So
/// no object is stale after the plugin or its options change.
static Error printVersion(ArrayRef<std::string> Command) {
  Expected<std::string> Banner =
      capture(Command.front(), Command, "cannot run '" + Command.front() + "'");
  if (!Banner)
    return Banner.takeError();
  std::string Inputs = sys::Process::GetEnv(ModeVariable).value_or("");
  raw_string_ostream OS(Inputs);
  if (Error Failure = printFingerprint(OS))
    return Failure;
  outs() << *Banner << "lanewise: " << utohexstr(xxh3_64bits(Inputs)) << '\n';
  return Error::success();
}

static Expected<std::string> explainCrate(StringRef Bitcode) {
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();
  std::string Opt = llvmProgram("opt");
  return capture(Opt,
                 {Opt, "-load-pass-plugin=" + *Plugin, "-passes=thinlto<O3>",
                  "-disable-output", Bitcode.str()},
                 "cannot explain the crate");
}

/// On standard error, which cargo prints again for a crate that is up to date.
/// Returns rustc's exit status.
static Expected<int> compileAndExplain(std::vector<std::string> Command) {
  ScratchFile Bitcode("bc");
  append_values(Command, "-Cdebuginfo=2", "-Ccodegen-units=1",
                "--emit=llvm-bc=" + Bitcode.path().str());
  std::string WhyNotRun;
  int Status = sys::ExecuteAndWait(
      Command.front(), to_vector_of<StringRef>(Command), /*Env=*/std::nullopt,
      /*Redirects=*/{}, /*SecondsToWait=*/0, /*MemoryLimit=*/0, &WhyNotRun);
  if (Status < 0)
    return createStringError("cannot run '" + Command.front() +
                             "': " + WhyNotRun);
  if (Status > 0)
    return Status;
  addToOptions("explain=text");
  Expected<std::string> Report = explainCrate(Bitcode.path());
  if (!Report)
    return Report.takeError();
  errs() << *Report;
  return 0;
}

Expected<std::string>
lanewise::compileRustForReport(StringRef Path, StringRef CPU,
                               ArrayRef<std::string> Flags) {
  Expected<std::string> Rustc = findOnPath("rustc");
  if (Error Failure =
          Rustc ? checkVersionOf(*Rustc).takeError() : Rustc.takeError())
    return Failure;
  Expected<RustcLine> Given = RustcLine::read(Flags);
  if (!Given)
    return Given.takeError();
  if (Given->turnsVectorizingOff())
    return createStringError(
        "nothing to explain: the compiler flags turn vectorizing off");
  ScratchDirectory Scratch;
  std::string Bitcode = Scratch.path() + "/crate.bc";
  // Without link-dead-code, a library has no code for what is private.
  std::vector<std::string> Line = {*Rustc,
                                   Path.str(),
                                   "--crate-name=explained",
                                   "--crate-type=lib",
                                   "-Clink-dead-code",
                                   "-Adead-code",
                                   "-Copt-level=3",
                                   "-Cdebuginfo=2",
                                   "-Ccodegen-units=1",
                                   "-Clinker-plugin-lto",
                                   "--out-dir=" + Scratch.path(),
                                   "--emit=llvm-bc=" + Bitcode};
  if (!CPU.empty())
    Line.push_back("-Ctarget-cpu=" + CPU.str());
  if (!Given->namesEdition())
    Line.emplace_back("--edition=2024");
  append_range(Line, Flags);
  if (Expected<std::string> Done =
          capture(*Rustc, Line, "cannot compile '" + Path + "'");
      !Done)
    return Done.takeError();
  return explainCrate(Bitcode);
}

bool lanewise::isWrappingRustc() {
  return sys::Process::GetEnv(ModeVariable).has_value();
}

void lanewise::becomeWrapperOfRustc(const std::string &Theirs, bool Explain) {
  // Under another `lanewise cargo`, the user's wrapper is noted already.
  ErrorOr<std::string> Path =
      Theirs.empty() ? Theirs : sys::findProgramByName(Theirs);
  if (!Path || !sys::fs::equivalent(*Path, findTool()))
    setenv(InnerWrapperVariable, Theirs.c_str(), /*overwrite=*/1);
  setenv("RUSTC_WRAPPER", findTool().c_str(), /*overwrite=*/1);
  setenv(ModeVariable, Explain ? "explain" : "build", /*overwrite=*/1);
  setenv("CARGO_CACHE_RUSTC_INFO", "0", /*overwrite=*/1);
}

/// Whether \p Word, after a program's name, is rustc and not its argument.
static bool namesCompiler(StringRef Word) {
  if (Word.empty() || Word.starts_with('-') || Word.ends_with(".rs"))
    return false;
  ErrorOr<std::string> Path = sys::findProgramByName(Word);
  return Path && sys::fs::can_execute(*Path);
}

/// The user's wrapper and the workspace's, where there are any, and then rustc.
/// Takes the last two from the front of \p Args.
static Expected<std::vector<std::string>> takePrograms(Arguments &Args) {
  std::vector<std::string> Programs;
  if (auto Inner = sys::Process::GetEnv(InnerWrapperVariable);
      Inner && !Inner->empty())
    Programs.push_back(*Inner);
  bool HasWorkspaceWrapper = StringRef(Args.front()) != "rustc" &&
                             Args.size() > 1 && namesCompiler(Args[1]);
  append_range(Programs, Args.take_front(1 + HasWorkspaceWrapper));
  Args = Args.drop_front(1 + HasWorkspaceWrapper);
  for (std::string &Program : Programs)
    if (Error Failure = findOnPath(Program).moveInto(Program))
      return Failure;
  return Programs;
}

Error lanewise::wrapRustc(Arguments Args) {
  std::vector<std::string> Command;
  if (Error Failure = takePrograms(Args).moveInto(Command))
    return Failure;
  Expected<bool> HasOlderLinker = checkVersionOf(Command.back());
  if (!HasOlderLinker)
    return HasOlderLinker.takeError();
  Expected<RustcLine> Line =
      RustcLine::read(std::vector<std::string>(Args.begin(), Args.end()));
  if (!Line)
    return Line.takeError();
  if (Line->asksForVersion()) {
    append_range(Command, Args);
    return printVersion(Command);
  }

  bool IsOff = Line->turnsVectorizingOff();
  // Even a crate that is not vectorized may link some that are. But if it is
  // bitcode itself, the plugin could not tell it from them.
  if (!isSupported(Line->target()) || (IsOff && Line->defersToLinker())) {
    append_range(Command, Line->words());
    return become(Command.front(), ArrayRef(Command).drop_front());
  }
  if (*HasOlderLinker && Line->target().isX86() &&
      Line->target().isGNUEnvironment())
    Line->add("-Clinker-features=-lld");
  if (Error Failure = linkWithPlugin(*Line))
    return Failure;
  bool Vectorizes = Line->isOptimized() && !IsOff;
  if (Vectorizes)
    Line->deferToLinker();
  if (Vectorizes && Line->makesStaticLibrary())
    WithColor::warning(errs(), "lanewise")
        << "this static library holds bitcode: link it with 'lanewise cc "
           "-flto=thin'\n";
  if (IsOff && isExplaining())
    WithColor::warning(errs(), "lanewise")
        << "nothing to explain: the compiler flags turn vectorizing off\n";
  append_range(Command, Line->words());
  if (!Vectorizes || !isExplaining())
    return become(Command.front(), ArrayRef(Command).drop_front());
  Expected<int> Status = compileAndExplain(std::move(Command));
  if (!Status)
    return Status.takeError();
  std::exit(*Status);
}
