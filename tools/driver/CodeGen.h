// LLVM's back end.
#pragma once

#include "Parse.h"

namespace lanewise {

/// Errors in the module itself go to its context, or are fatal.
llvm::Error generateCode(TargetedModule &Unit, llvm::CodeGenFileType Type,
                         llvm::raw_pwrite_stream &OS);

} // namespace lanewise
