#include "contest/Bisection.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <bitset>

using namespace llvm;

namespace lanewise {

std::string bisectionName(const Function &F, size_t Number) {
  std::string Key = formatv(
      "{0} {1} {2}", sys::path::filename(F.getParent()->getSourceFileName()),
      F.getName(), Number);
  return std::bitset<32>(xxh3_64bits(Key)).to_string();
}

void listForBisection(ArrayRef<Decision> Decisions, raw_ostream &Out) {
  for (const Decision &D : Decisions) {
    if (D.Chosen == StockName)
      continue;
    // In one piece, since other compilers write to the same stream.
    std::string Line;
    raw_string_ostream Text(Line);
    Text << "lanewise: bisect=" << D.Bits << ": " << D.Chosen << " for the "
         << D.Kind << " in ";
    printEscapedString(D.Function, Text);
    if (D.Location)
      Text << ", line " << D.Location.getLine();
    Out << Line + '\n';
  }
}

} // namespace lanewise
