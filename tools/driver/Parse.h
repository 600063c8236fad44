// From text or bitcode to a module, or to a clear account of what is wrong.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

namespace lanewise {

/// A verified module, and the code generator that it is set up for.
struct TargetedModule {
  std::unique_ptr<llvm::TargetMachine> Machine;
  std::unique_ptr<llvm::Module> IR;
};

/// Reads text or bitcode, whatever the file's name, and verifies it. \p CPU
/// only gives a data layout to a module that has none.
llvm::Expected<std::unique_ptr<llvm::Module>>
parseModule(llvm::MemoryBufferRef File, llvm::StringRef CPU,
            llvm::LLVMContext &Context);

/// Parses a module, and retargets it to \p CPU.
llvm::Expected<TargetedModule> loadModule(llvm::MemoryBufferRef File,
                                          llvm::StringRef CPU,
                                          llvm::LLVMContext &Context);

} // namespace lanewise
