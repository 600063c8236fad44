#include "Output.h"
#include "Clang.h"
#include "CodeGen.h"
#include "ScratchFile.h"
#include "compat/Triples.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace lanewise;

Expected<OutputFormat> lanewise::outputFormatOf(StringRef Path) {
  auto Format =
      StringSwitch<std::optional<OutputFormat>>(sys::path::extension(Path))
          .CaseLower(".ll", OutputFormat::Text)
          .CaseLower(".bc", OutputFormat::Bitcode)
          .CaseLower(".s", OutputFormat::Assembly)
          .CaseLower(".o", OutputFormat::Object)
          .CaseLower(".so", OutputFormat::SharedLibrary)
          .Default(std::nullopt);
  if (!Format && isStream(Path))
    return OutputFormat::Text;
  if (!Format)
    return createStringError("cannot tell what to write to '" + Path +
                             "': its name must end in .ll, .bc, .s, .o or .so");
  return *Format;
}

static Error linkSharedLibrary(TargetedModule &Unit, raw_ostream &OS) {
  SmallString<0> Code;
  raw_svector_ostream CodeStream(Code);
  if (Error Failure =
          generateCode(Unit, CodeGenFileType::ObjectFile, CodeStream))
    return Failure;
  ScratchFile Object("o");
  if (Error Failure = writeFile(Object.path(), Code))
    return Failure;
  // -Bsymbolic, because IR made for an executable marks its globals dso_local.
  Expected<std::string> Library =
      captureClang({"--target=" + tripleOf(*Unit.IR).str(), "-shared",
                    "-fuse-ld=lld", "-Wl,-Bsymbolic", Object.path().str(),
                    "-Wl,--as-needed", "-lm", "-o", "-"},
                   "cannot link the shared library");
  if (!Library)
    return Library.takeError();
  OS << *Library;
  return Error::success();
}

static Error serialize(TargetedModule &Unit, OutputFormat Format,
                       raw_pwrite_stream &OS) {
  switch (Format) {
  case OutputFormat::Text:
    Unit.IR->print(OS, nullptr);
    return Error::success();
  case OutputFormat::Bitcode:
    WriteBitcodeToFile(*Unit.IR, OS);
    return Error::success();
  case OutputFormat::Assembly:
    return generateCode(Unit, CodeGenFileType::AssemblyFile, OS);
  case OutputFormat::Object:
    return generateCode(Unit, CodeGenFileType::ObjectFile, OS);
  case OutputFormat::SharedLibrary:
    return linkSharedLibrary(Unit, OS);
  }
  llvm_unreachable("unknown output format");
}

Error lanewise::writeModule(TargetedModule &Unit, OutputFormat Format,
                            StringRef Path) {
  SmallString<0> Contents;
  raw_svector_ostream OS(Contents);
  if (Error Failure = serialize(Unit, Format, OS))
    return Failure;
  return writeFile(Path, Contents);
}
