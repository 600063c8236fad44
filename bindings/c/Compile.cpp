// The functions of lanewise.h.
#include "CodeGen.h"
#include "Containment.h"
#include "Message.h"
#include "Optimize.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticHandler.h"

#pragma GCC visibility push(default)
#include "lanewise.h"
#pragma GCC visibility pop

using namespace llvm;
using namespace lanewise;

namespace {

/// Owns what the public fields point to.
struct Result : lanewise_result {
  SmallString<0> Code;
  std::string Explanation, Warnings;
  /// The first error; later ones tend to follow from it.
  std::optional<std::string> Failure;

  void fail(const std::string &Message) { Failure = Failure.value_or(Message); }

  void publish() {
    if (Failure) {
      Code.clear();
      Explanation.clear();
    }
    error = Failure ? Failure->c_str() : nullptr;
    code = Code.c_str();
    code_size = Code.size();
    explanation = Explanation.c_str();
    warnings = Warnings.c_str();
  }
};

/// Left to itself, a context prints its diagnostics and exits on an error.
class Collector final : public DiagnosticHandler {
public:
  explicit Collector(Result &Out) : Out(Out) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error)
      Out.fail(messageOf(Info));
    else if (Info.getSeverity() == DS_Warning)
      Out.Warnings += messageOf(Info) + '\n';
    return true;
  }

private:
  Result &Out;
};

} // namespace

static Error serialize(TargetedModule &Unit, int Format,
                       raw_pwrite_stream &OS) {
  switch (Format) {
  case LANEWISE_OBJECT:
    return generateCode(Unit, CodeGenFileType::ObjectFile, OS);
  case LANEWISE_ASSEMBLY:
    return generateCode(Unit, CodeGenFileType::AssemblyFile, OS);
  case LANEWISE_BITCODE:
    WriteBitcodeToFile(*Unit.IR, OS);
    return Error::success();
  case LANEWISE_IR_TEXT:
    Unit.IR->print(OS, nullptr);
    return Error::success();
  default:
    return createStringError("unknown format " + Twine(Format));
  }
}

static Error compile(StringRef IR, StringRef CPU, StringRef Items, int Format,
                     Result &Out) {
  Expected<Options> Opts = Options::parse(Items);
  if (!Opts)
    return Opts.takeError();

  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<Collector>(Out));
  // The parser needs a zero byte after the text.
  auto Input = MemoryBuffer::getMemBufferCopy(IR, "<ir>");
  if (!Input)
    return createStringError("out of memory");
  Expected<TargetedModule> Unit = loadModule(*Input, CPU, Context);
  if (!Unit)
    return Unit.takeError();

  raw_string_ostream Report(Out.Explanation);
  Error Failure =
      optimize(*Unit, OptimizationLevel::O3, std::move(*Opts), Report);
  if (Failure || Out.Failure)
    return Failure;
  raw_svector_ostream Code(Out.Code);
  return serialize(*Unit, Format, Code);
}

// NOLINTBEGIN(readability-identifier-naming): the header's names.
const lanewise_result *lanewise_compile(const void *ir, size_t ir_size,
                                        const char *cpu, const char *options,
                                        int format) {
  auto *Out = new Result();
  StringRef IR(static_cast<const char *>(ir), ir ? ir_size : 0);
  if (Error Failure = runContained([&] {
        return compile(IR, cpu ? cpu : "native", options, format, *Out);
      }))
    Out->fail(toString(std::move(Failure)));
  Out->publish();
  return Out;
}

void lanewise_free(const lanewise_result *result) {
  delete static_cast<const Result *>(result);
}
// NOLINTEND(readability-identifier-naming)
