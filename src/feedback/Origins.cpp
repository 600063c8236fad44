#include "feedback/Origins.h"
#include "analysis/SourceNames.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanewise {

uint64_t originOf(const DILocation &At) {
  const DILocation *Call = inUsersCode(&At);
  std::string Key;
  // Without the directory, since each source may reach a header by its own way.
  // The function's name tells the instances of a template apart.
  for (const DILocation *Frame : {&At, Call})
    raw_string_ostream(Key)
        << sys::path::filename(Frame->getFilename()) << ':' << Frame->getLine()
        << ':' << Frame->getColumn() << ':'
        << Frame->getScope()->getSubprogram()->getName() << '\n';
  return xxh3_64bits(Key);
}

} // namespace lanewise
