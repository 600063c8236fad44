#include "ClangLine.h"
#include "Toolchain.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace lanewise;

/// The options of clang 22 and flang 22 whose value is the next word, between
/// spaces. Clang's own table comes only with its development libraries;
/// tests/tools/cc-options.test holds this one against clang.
constexpr StringLiteral WithSeparateValue =
    " --CLASSPATH --analyzer-output --assert --bootclasspath --classpath "
    "--config --define-macro --dyld-prefix --encoding --extdirs --for-linker "
    "--force-link --imacros --include --include-directory "
    "--include-directory-after --include-prefix --include-with-prefix "
    "--include-with-prefix-after --include-with-prefix-before --language "
    "--library-directory --mhwdiv --no-system-header-prefix --output "
    "--output-class-directory --param --prefix --print-file-name "
    "--print-prog-name --resource --rtlib --serialize-diagnostics --specs "
    "--std --stdlib --sysroot --system-header-prefix --undefine-macro "
    "--vfsoverlay -A -B -D -F -G -I -J -L -MF -MJ -MQ -MT -T -U -V -Xanalyzer "
    "-Xarch_device -Xarch_host -Xassembler -Xclang -Xclangas -Xcuda-fatbinary "
    "-Xcuda-ptxas -Xflang -Xlinker -Xmicrosoft-visualc-tools-root "
    "-Xmicrosoft-visualc-tools-version -Xmicrosoft-windows-sdk-root "
    "-Xmicrosoft-windows-sdk-version -Xmicrosoft-windows-sys-root "
    "-Xopenmp-target -Xpreprocessor -Zlinker-input -alias_list "
    "-allowable_client -arch -arch_only -b -bundle_loader -ccc-gcc-name "
    "-ccc-install-dir -client_name -compatibility_version -current_version "
    "-cxx-isystem -darwin-target-variant -darwin-target-variant-triple "
    "-dependency-dot -dependency-file -dsym-dir -dumpdir -dylib_file "
    "-dylinker_install_name -e -exported_symbols_list -fdebug-compilation-dir "
    "-fexperimental-openacc-macro-override -filelist -fintrinsic-modules-path "
    "-fmodule-implementation-of -fmodules-user-build-path -fnew-alignment "
    "-force_load -framework -ftrapv-handler -gen-cdb-fragment-path "
    "-hlsl-entry -iapinotes-modules -idirafter -iframework "
    "-iframeworkwithsysroot -imacros -image_base -imultilib -include "
    "-include-pch -init -install_name -interface-stub-version= -iprefix "
    "-iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix "
    "-iwithprefixbefore -iwithsysroot -l -lazy_framework -lazy_library -meabi "
    "-mllvm -mmlir -module-dependency-dir -module-dir -mthread-model "
    "-multiply_defined -multiply_defined_unused -o -object-file-name "
    "-pagezero_size -read_only_relocs -reexport_framework -reexport_library "
    "-resource-dir -rpath -seg1addr -seg_addr_table -seg_addr_table_filename "
    "-segs_read_only_addr -segs_read_write_addr -serialize-diagnostics -specs "
    "-stdlib++-isystem -sub_library -sub_umbrella -target -u -umbrella "
    "-undefined -unexported_symbols_list -validator-version -vfsoverlay "
    "-weak_framework -weak_library -weak_reference_mismatches "
    "-working-directory -x -z ";

/// How many of the words after \p Option belong to it.
static size_t valuesAfter(StringRef Option) {
  if (!Option.starts_with('-'))
    return 0;
  if (is_contained(
          {"-sectalign", "-sectcreate", "-sectorder", "-segcreate", "-segprot"},
          Option))
    return 3;
  return StringSwitch<size_t>(Option)
      .Case("-sectobjectsymbols", 2)
      .Case("-segaddr", 2)
      .StartsWith("-Xarch_", 1)
      .StartsWith("-Xoffload-linker", 1)
      .StartsWith("-Xopenmp-target=", 1)
      .Default(!Option.contains(' ') &&
               WithSeparateValue.contains((" " + Option + " ").str()));
}

std::optional<StringRef> ClangArgument::valueOf(StringRef Option) const {
  StringRef Rest = spelling();
  if (!Rest.consume_front(Option))
    return std::nullopt;
  if (Words.size() > 1)
    return Rest.empty() ? std::optional<StringRef>(Words[1]) : std::nullopt;
  if (Option.starts_with("--") && !Rest.consume_front("="))
    return std::nullopt;
  return Rest;
}

static SmallVector<ClangArgument, 0> group(Arguments Words) {
  SmallVector<ClangArgument, 0> Line;
  while (!Words.empty() && StringRef(Words.front()) != "--") {
    Arguments Own = Words.take_front(1 + valuesAfter(Words.front()));
    Line.push_back({{Own.begin(), Own.end()}});
    Words = Words.drop_front(Own.size());
  }
  if (!Words.empty())
    for (StringRef File : Words.drop_front())
      Line.push_back(
          {{(File.starts_with('-') && File != "-" ? "./" : "") + File.str()}});
  return Line;
}

static Expected<SmallVector<const char *>>
expand(Arguments Args, StringRef Directory, BumpPtrAllocator &Allocator) {
  SmallVector<const char *> Words(Args);
  bool IsForWindows = is_contained(Args, StringRef("--rsp-quoting=windows"));
  if (Error Failure =
          cl::ExpansionContext(Allocator, IsForWindows
                                              ? cl::TokenizeWindowsCommandLine
                                              : cl::TokenizeGNUCommandLine)
              .setCurrentDir(Directory)
              .expandResponseFiles(Words))
    return Failure;
  return Words;
}

Expected<ClangLine> ClangLine::read(ArrayRef<std::string> Args,
                                    StringRef Directory) {
  BumpPtrAllocator Allocator;
  auto Words = expand(
      map_to_vector(Args, [](const std::string &Arg) { return Arg.c_str(); }),
      Directory, Allocator);
  if (!Words)
    return Words.takeError();
  return ClangLine{group(*Words)};
}

Expected<ClangLine> ClangLine::withConfiguration() const {
  std::string Own = llvmFolder();
  StringRef User, System;
  for (const ClangArgument &Arg : Parts) {
    User = Arg.valueOf("--config-user-dir").value_or(User);
    System = Arg.valueOf("--config-system-dir").value_or(System);
  }
  StringRef Folders[] = {User, System, Own};
  BumpPtrAllocator Allocator;
  cl::ExpansionContext Reader(Allocator, cl::tokenizeConfigFile);
  Reader.setSearchDirs(Folders);

  ClangLine Whole;
  for (const ClangArgument &Arg : Parts) {
    SmallString<128> Path;
    // Clang reports a file that is missing.
    std::optional<StringRef> Name = Arg.valueOf("--config");
    if (!Name || !Reader.findConfigFile(*Name, Path))
      continue;
    SmallVector<const char *> Words;
    if (Error Failure = Reader.readConfigFile(Path, Words))
      return Failure;
    append_range(Whole.Parts, group(Words));
  }
  append_range(Whole.Parts, Parts);
  return Whole;
}

Expected<std::vector<std::string>> lanewise::withPipesRead(Arguments Args) {
  auto IsPipe = [](StringRef Arg) {
    bool IsOther = false;
    return Arg.consume_front("@") && !sys::fs::is_other(Arg, IsOther) &&
           IsOther;
  };
  if (none_of(Args, IsPipe))
    return std::vector<std::string>(Args.begin(), Args.end());
  BumpPtrAllocator Allocator;
  auto Words = expand(Args, "", Allocator);
  if (!Words)
    return Words.takeError();
  return std::vector<std::string>(Words->begin(), Words->end());
}
