// A profile as its file has it, for the tools that write or check one.
#pragma once

#include "target/Profile.h"
#include "llvm/ADT/ArrayRef.h"

namespace lanewise {

/// A key of the file, and its field.
using Figure = std::pair<llvm::StringLiteral, double Profile::*>;

/// Those that every architecture has, in the file's order.
llvm::ArrayRef<Figure> commonFigures();

inline bool isForAArch64(const Profile &P) { return P.Ld2Cycles > 0; }

/// What Profile::parse reads.
std::string profileText(const Profile &P);

} // namespace lanewise
