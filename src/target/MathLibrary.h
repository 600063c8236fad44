// The functions of the C math library that glibc also has for vectors.
//
// No function of that vector library is referred to strongly, since the target
// may have an older one or none. An arm tests that those it calls are there.
#pragma once

#include "target/Target.h"
#include "llvm/IR/Instructions.h"

namespace lanewise {

struct MathFunction {
  struct Price {
    double OfFloats, OfDoubles;
  };

  /// As for doubles.
  llvm::StringLiteral Name;
  /// The cycles of a call, and of one on a whole register.
  Price Scalar, Vector;
  /// An operand that is well inside its domain.
  double Harmless = 0.5;

  /// What \p Call computes, be it by an intrinsic or by a vector function.
  static const MathFunction *of(const llvm::CallBase &Call);

  /// Declares the variant of \p Scalar that takes vectors of \p Bits.
  llvm::Function *variant(const llvm::CallBase &Scalar, unsigned Bits) const;
};

/// The name for doubles of what \p Call computes on floats or doubles, or on
/// vectors of them. It need not be a MathFunction's.
llvm::StringRef mathNameOf(const llvm::CallBase &Call);

/// The cycles of \p Call on \p Machine, if it ends in the math library.
std::optional<double> cyclesInMathLibrary(const llvm::CallBase &Call,
                                          const Target &Machine);

/// The widths that the platform's vector library has for \p Machine, if any.
llvm::SmallVector<unsigned, 3> vectorLibraryWidths(const llvm::Module &M,
                                                   const Target &Machine);

/// Makes the linker keep that library, if \p M calls it and the target has it.
void askForVectorLibrary(llvm::Module &M);

} // namespace lanewise
