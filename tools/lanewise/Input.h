// Reads an input file, and says clearly what is wrong with a bad one.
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

/// The path "-" is standard input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef Path);

/// Reads text or bitcode, whatever the file's name, and verifies it. \p CPU
/// only gives a data layout to a module that has none.
llvm::Expected<std::unique_ptr<llvm::Module>>
parseModule(llvm::MemoryBufferRef File, llvm::StringRef CPU,
            llvm::LLVMContext &Context);

/// Reads and parses a module, and retargets it to \p CPU.
llvm::Expected<TargetedModule> readModule(llvm::StringRef Path,
                                          llvm::StringRef CPU,
                                          llvm::LLVMContext &Context);

} // namespace lanewise
