#include "target/MathLibrary.h"
#include "compat/Triples.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {

/// Measured on Zen 3 with glibc 2.36, with vectors of 256 bits.
constexpr MathFunction Functions[] = {
    {"exp", {13, 19}, {15, 16}},        {"exp2", {12, 13}, {13, 15}},
    {"exp10", {12, 34}, {17, 15}},      {"expm1", {32, 28}, {22, 17}},
    {"log", {13, 16}, {13, 19}},        {"log2", {12, 15}, {14, 18}},
    {"log10", {21, 23}, {15, 18}},      {"log1p", {26, 22}, {17, 24}},
    {"sin", {12, 30}, {13, 15}},        {"cos", {13, 31}, {15, 17}},
    {"tan", {35, 37}, {14, 17}},        {"asin", {15, 18}, {16, 23}},
    {"acos", {16, 19}, {15, 22}},       {"atan", {19, 29}, {14, 20}},
    {"sinh", {52, 48}, {15, 20}},       {"cosh", {23, 24}, {14, 22}},
    {"tanh", {47, 45}, {23, 40}},       {"asinh", {33, 35}, {46, 66}},
    {"acosh", {24, 28}, {33, 62}, 1.5}, {"atanh", {40, 37}, {32, 55}},
    {"erf", {42, 43}, {16, 18}},        {"erfc", {43, 44}, {21, 25}},
    {"cbrt", {36, 43}, {33, 26}},       {"pow", {17, 42}, {78, 77}},
    {"atan2", {43, 47}, {18, 27}},      {"hypot", {12, 19}, {12, 14}},
};
constexpr StringLiteral VectorPrefix = "_ZGV";

StringRef mathNameOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  Type *Ty = Call.arg_empty()
                 ? nullptr
                 : Call.getArgOperand(0)->getType()->getScalarType();
  if (!Callee || !Ty || !(Ty->isFloatTy() || Ty->isDoubleTy()))
    return {};
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm."))
    return Name.split('.').first;
  if (Name.consume_front(VectorPrefix))
    Name = Name.split('_').second;
  return Ty->isDoubleTy() || Name.consume_back("f") ? Name : "";
}

const MathFunction *MathFunction::of(const CallBase &Call) {
  StringRef Name = mathNameOf(Call);
  const MathFunction *Found =
      find_if(Functions, [&](auto &Some) { return Some.Name == Name; });
  return Found == std::end(Functions) ? nullptr : Found;
}

Function *MathFunction::variant(const CallBase &Scalar, unsigned Bits) const {
  Type *Lane = Scalar.getType();
  auto *Ty = FixedVectorType::get(Lane, Bits / Lane->getScalarSizeInBits());
  std::string Symbol = formatv(
      "{0}{1}N{2}{3}_{4}{5}", VectorPrefix, "bde"[Log2_32(Bits / BlockBits)],
      Ty->getNumElements(), std::string(Scalar.arg_size(), 'v'), Name,
      Lane->isFloatTy() ? "f" : "");
  Module &M = *const_cast<Module *>(Scalar.getModule());
  auto *Signature =
      FunctionType::get(Ty, SmallVector<Type *>(Scalar.arg_size(), Ty), false);
  if (GlobalValue *Known = M.getNamedValue(Symbol))
    return Known->getValueType() == Signature ? dyn_cast<Function>(Known)
                                              : nullptr;
  Function *Variant =
      Function::Create(Signature, GlobalValue::ExternalWeakLinkage, Symbol, M);
  Variant->setDoesNotAccessMemory();
  Variant->setDoesNotThrow();
  Variant->setWillReturn();
  return Variant;
}

std::optional<double> cyclesInMathLibrary(const CallBase &Call,
                                          const Target &Machine) {
  // The 16 vector registers that a call overwrites are seldom all in use.
  constexpr double Spills = 3;
  const MathFunction *Which = MathFunction::of(Call);
  auto *Vector = dyn_cast<FixedVectorType>(Call.getType());
  if (!Which || Call.getType()->isScalableTy())
    return std::nullopt;
  auto For = [&](MathFunction::Price Both) {
    return Call.getType()->getScalarType()->isFloatTy() ? Both.OfFloats
                                                        : Both.OfDoubles;
  };
  if (!Vector)
    return For(Which->Scalar);
  if (Call.getIntrinsicID()) // The back end makes a call for each lane.
    return Vector->getNumElements() * (For(Which->Scalar) + Spills);
  double Bits = static_cast<double>(Vector->getPrimitiveSizeInBits());
  // The functions for 128 bits use no fused multiply-add.
  return Spills +
         (For(Which->Vector) *
          (Bits > BlockBits ? std::max(1.0, Bits / Machine.Cpu->DatapathBits)
                            : 1.25));
}

SmallVector<unsigned, 3> vectorLibraryWidths(const Module &M,
                                             const Target &Machine) {
  Triple Arch = tripleOf(M);
  SmallVector<unsigned, 3> Widths;
  // conda's toolchains link against a glibc from before the library.
  if (Machine.isX86() && Arch.isOSGlibc() && Arch.isGNUEnvironment() &&
      Arch.getVendorName() != "conda")
    for (unsigned Bits = BlockBits; Bits <= Machine.widestIntegerBits();
         Bits *= 2)
      Widths.push_back(Bits);
  return Widths;
}

void askForVectorLibrary(Module &M) {
  // "-lm" offers the library as needed, which a weak reference does not count
  // for. This one is strong, but is no error if it fails: no code uses it.
  constexpr StringLiteral Anchor = ".globl _ZGVbN2v_cos";
  if (!StringRef(M.getModuleInlineAsm()).contains(Anchor) &&
      any_of(M, [](const Function &F) {
        return F.hasExternalWeakLinkage() &&
               F.getName().starts_with(VectorPrefix) &&
               any_of(F.users(), IsaPred<CallInst>);
      }))
    M.appendModuleInlineAsm(Anchor);
}

} // namespace lanewise
