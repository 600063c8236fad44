#include "Input.h"

using namespace llvm;
using namespace lanewise;

Expected<std::unique_ptr<MemoryBuffer>> lanewise::readFile(StringRef Path) {
  auto Buffer = MemoryBuffer::getFileOrSTDIN(Path);
  if (!Buffer)
    return createStringError("cannot read '" + Path +
                             "': " + Buffer.getError().message());
  return std::move(*Buffer);
}

Expected<TargetedModule> lanewise::readModule(StringRef Path, StringRef CPU,
                                              LLVMContext &Context) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  return loadModule(**File, CPU, Context);
}
