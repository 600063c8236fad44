// One side of a diff: the IR that some compiler finished with.
#pragma once

#include "BuildFlags.h"
#include "compare/SourceLoops.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Target/TargetMachine.h"

namespace lanewise {

class BuiltModule {
public:
  /// \p CPU serves the functions that name none.
  static llvm::Expected<BuiltModule>
  read(llvm::StringRef Path, llvm::StringRef CPU, llvm::LLVMContext &Context);
  /// \p Command is a compiler that takes clang's flags, and some of those.
  static llvm::Expected<BuiltModule>
  compile(llvm::StringRef Command, llvm::ArrayRef<std::string> CommonFlags,
          llvm::StringRef Source, llvm::StringRef CPU,
          llvm::LLVMContext &Context);

  llvm::StringRef name() const { return IR->getModuleIdentifier(); }
  llvm::StringRef architecture() const;

  /// The profile of the CPU that its first function is tuned for, or of the one
  /// that was asked for, if \p IsAskedFor.
  const Profile *profile(bool IsAskedFor) const;
  /// Each function keeps its own instruction set, but is priced by \p Cpu.
  llvm::Expected<llvm::SmallVector<SourceLoop, 0>> loops(const Profile &Cpu);

private:
  static llvm::Expected<BuiltModule> parse(llvm::MemoryBufferRef File,
                                           llvm::StringRef CPU,
                                           llvm::LLVMContext &Context);

  std::unique_ptr<llvm::Module> IR;
  std::unique_ptr<llvm::TargetMachine> Machine;
};

} // namespace lanewise
