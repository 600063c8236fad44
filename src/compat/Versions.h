// The versions of LLVM that Lanewise builds for, and their hosts.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"

namespace lanewise {

/// The one that this build is for.
constexpr unsigned OwnLLVM = LLVM_VERSION_MAJOR;

/// To follow AVX-512's features. Before LLVM 22, its width is one of its own.
#if LLVM_VERSION_MAJOR >= 22
#define LANEWISE_512_BIT_FEATURE ""
#else
#define LANEWISE_512_BIT_FEATURE ",+evex512"
#endif

struct SupportedLLVM {
  unsigned Major;
  /// The releases of Rust that have it.
  llvm::StringLiteral FirstRust, LastRust;
};

constexpr SupportedLLVM SupportedLLVMs[] = {
    {20, "1.87", "1.90"}, {21, "1.91", "1.94"}, {22, "1.95", "1.98"}};

} // namespace lanewise
