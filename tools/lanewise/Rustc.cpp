#include "Rustc.h"
#include "Clang.h"
#include "Fingerprint.h"
#include "Launch.h"
#include "ScratchDirectory.h"
#include "ScratchFile.h"
#include "Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace lanewise;

constexpr const char *ModeVariable = "LANEWISE_CARGO",
                     *InnerWrapperVariable = "LANEWISE_RUSTC_WRAPPER";

namespace {

/// A command line of rustc.
struct RustcLine {
  std::vector<std::string> Words;
  Triple Target{sys::getProcessTriple()};
  bool IsOptimized = false, IsStaticLibrary = false;

  explicit RustcLine(Arguments Args) : Words(Args.begin(), Args.end()) {
    for (auto [Before, Word] : zip(Words, drop_begin(Words))) {
      auto ValueOf = [&, Word = StringRef(Word)](StringRef Flag) mutable {
        return Before == Flag || Word.consume_front(Flag) ? Word.ltrim('=')
                                                          : "";
      };
      if (StringRef Level = ValueOf("-C"); Level.consume_front("opt-level="))
        IsOptimized = Level == "2" || Level == "3";
      IsOptimized |= Word == "-O";
      IsStaticLibrary |= ValueOf("--crate-type").contains("staticlib");
      if (StringRef Name = ValueOf("--target"); !Name.empty())
        Target = Triple(Name);
    }
  }

  bool isSupported() const {
    return Target.isOSLinux() &&
           (Target.getArch() == Triple::x86_64 || Target.isAArch64());
  }

  /// Leaves the vectorizers to the linker.
  void deferVectorizers() {
    // With a fat LTO of its own, rustc would run them first.
    for (std::string &Word : Words)
      if (StringRef Option = Word; is_contained(
              {"lto", "lto=fat", "lto=yes", "lto=on", "lto=true", "lto=y"},
              Option.substr(Option.starts_with("-C") ? 2 : 0)))
        if (Option.starts_with("-C") || (&Word)[-1] == "-C")
          Word = Option.split('=').first.str() + "=thin";
    Words.emplace_back("-Clinker-plugin-lto");
  }

  /// Even a crate that is not optimized may link some that are.
  void linkWith(StringRef Plugin) {
    for (const std::string &Argument : std::initializer_list<std::string>{
             "-fuse-ld=lld", "-B" + llvmFolder(), "-Xlinker",
             "--load-pass-plugin=" + Plugin.str()})
      Words.push_back("-Clink-arg=" + Argument);
    // Such as the list that bisect= prints.
    if (sys::Process::GetEnv("LANEWISE_OPTIONS"))
      Words.emplace_back("--force-warn=linker-messages");
  }
};

} // namespace

static bool isExplaining() {
  return sys::Process::GetEnv(ModeVariable) == "explain" &&
         sys::Process::GetEnv("CARGO_PRIMARY_PACKAGE");
}

static Expected<std::string> checkedVersionOf(const std::string &Rustc) {
  Expected<std::string> Banner =
      capture(Rustc, {Rustc, "-vV"}, "cannot run '" + Rustc + "'");
  if (!Banner)
    return Banner.takeError();
  if (Error Failure = checkLLVMVersion(
          Rustc, *Banner, "use Rust 1.95, as with 'rustup override set 1.95'"))
    return Failure;
  return Banner;
}

/// Cargo rebuilds what was built by a rustc that describes itself otherwise. So
/// no object is stale after the plugin or its options change.
static Error printVersion(StringRef Banner) {
  std::string Inputs = sys::Process::GetEnv(ModeVariable).value_or("");
  raw_string_ostream OS(Inputs);
  if (Error Failure = printFingerprint(OS))
    return Failure;
  outs() << Banner << "lanewise: " << utohexstr(xxh3_64bits(Inputs)) << '\n';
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
static Expected<int> compileAndExplain(RustcLine Line) {
  ScratchFile Bitcode("bc");
  append_values(Line.Words, "-Cdebuginfo=2", "-Ccodegen-units=1",
                "--emit=llvm-bc=" + Bitcode.path().str());
  if (int Status = sys::ExecuteAndWait(Line.Words.front(),
                                       to_vector_of<StringRef>(Line.Words)))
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
  if (Expected<std::string> Banner =
          Rustc ? checkedVersionOf(*Rustc) : Rustc.takeError();
      !Banner)
    return Banner.takeError();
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
                                   "-Ctarget-cpu=" + CPU.str(),
                                   "-Cdebuginfo=2",
                                   "-Ccodegen-units=1",
                                   "-Clinker-plugin-lto",
                                   "--out-dir=" + Scratch.path(),
                                   "--emit=llvm-bc=" + Bitcode};
  if (none_of(Flags,
              [](StringRef Flag) { return Flag.starts_with("--edition"); }))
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

void lanewise::becomeWrapperOfRustc(bool Explain) {
  if (auto Theirs = sys::Process::GetEnv("RUSTC_WRAPPER");
      Theirs && !Theirs->empty() && *Theirs != findTool())
    setenv(InnerWrapperVariable, Theirs->c_str(), /*overwrite=*/1);
  setenv("RUSTC_WRAPPER", findTool().c_str(), /*overwrite=*/1);
  setenv(ModeVariable, Explain ? "explain" : "build", /*overwrite=*/1);
  setenv("CARGO_CACHE_RUSTC_INFO", "0", /*overwrite=*/1);
}

Error lanewise::wrapRustc(Arguments Args) {
  RustcLine Line(Args);
  Expected<std::string> Rustc = findOnPath(Args.front());
  Expected<std::string> Banner =
      Rustc ? checkedVersionOf(*Rustc) : Rustc.takeError();
  Expected<std::string> Plugin = Banner ? findPlugin() : Banner.takeError();
  if (!Plugin)
    return Plugin.takeError();
  if (Line.Words.back() == "-vV")
    return printVersion(*Banner);

  Line.Words.front() = *Rustc;
  if (Line.isSupported())
    Line.linkWith(*Plugin);
  if (Line.isSupported() && Line.IsOptimized) {
    Line.deferVectorizers();
    if (Line.IsStaticLibrary)
      WithColor::warning(errs(), "lanewise")
          << "this static library holds bitcode: link it with 'lanewise cc "
             "-flto=thin'\n";
    if (isExplaining()) {
      Expected<int> Status = compileAndExplain(std::move(Line));
      if (!Status)
        return Status.takeError();
      std::exit(*Status);
    }
  }
  if (auto Inner = sys::Process::GetEnv(InnerWrapperVariable))
    return become(*Inner, Line.Words, {});
  return become(*Rustc, ArrayRef(Line.Words).drop_front(), {});
}
