#include "emit/arm/AsmParsers.h"
#include <mutex>

// Weak, since a host may have only one of the back ends.
// NOLINTBEGIN(readability-identifier-naming): LLVM names them.
extern "C" [[gnu::weak]] void LLVMInitializeX86AsmParser();
extern "C" [[gnu::weak]] void LLVMInitializeAArch64AsmParser();
// NOLINTEND(readability-identifier-naming)

void lanewise::registerAsmParsers() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    for (auto *Register :
         {LLVMInitializeX86AsmParser, LLVMInitializeAArch64AsmParser})
      if (Register)
        Register();
  });
}
