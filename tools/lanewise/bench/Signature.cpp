#include "bench/Signature.h"
#include "bench/Sweep.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include <cmath>

using namespace llvm;
using namespace lanewise;

static constexpr NumberType Types[] = {{"bool", "_Bool", 1},
                                       {"i8", "int8_t", 8, false, true},
                                       {"u8", "uint8_t", 8},
                                       {"i16", "int16_t", 16, false, true},
                                       {"u16", "uint16_t", 16},
                                       {"i32", "int32_t", 32, false, true},
                                       {"u32", "uint32_t", 32},
                                       {"i64", "int64_t", 64, false, true},
                                       {"u64", "uint64_t", 64},
                                       {"f32", "float", 32, true, true},
                                       {"f64", "double", 64, true, true}};

Expected<const NumberType *> NumberType::named(StringRef Name) {
  for (const NumberType &Type : Types)
    if (Name.equals_insensitive(Type.Name))
      return &Type;
  return createStringError(
      "unknown type '" + Name + "'; the types are " +
      join(map_range(Types, [](const NumberType &T) { return T.Name; }), ", "));
}

bool NumberType::holds(double Number) const {
  // Whether a char or an integer in IR has a sign is not the user's choice.
  double Span = std::ldexp(1, static_cast<int>(Bits));
  return IsFloat || (Number == std::floor(Number) && Number < Span &&
                     Number >= (IsSigned ? -Span / 2 : 0));
}

static const NumberType *findType(uint64_t Bits, bool IsFloat, bool IsSigned) {
  const auto *Found = find_if(Types, [&](const NumberType &T) {
    return T.Bits == Bits && T.IsFloat == IsFloat &&
           T.IsSigned == (IsFloat || (IsSigned && Bits > 1));
  });
  return Found == std::end(Types) ? nullptr : Found;
}

static const NumberType *numberType(const Type *Ty, bool IsSigned) {
  return Ty->isIntegerTy() || Ty->isFloatingPointTy()
             ? findType(Ty->getScalarSizeInBits(), Ty->isFloatingPointTy(),
                        IsSigned)
             : nullptr;
}

/// Without typedefs, qualifiers and enumerations.
static const DIType *bare(const DIType *Ty) {
  if (const auto *Derived = dyn_cast_if_present<DIDerivedType>(Ty);
      Derived &&
      is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                    dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type},
                   Ty->getTag()))
    return bare(Derived->getBaseType());
  if (Ty && Ty->getTag() == dwarf::DW_TAG_enumeration_type)
    return bare(cast<DICompositeType>(Ty)->getBaseType());
  return Ty;
}

/// The one type of the numbers that \p Ty is made of.
static const NumberType *onlyNumberIn(const DIType *Ty) {
  Ty = bare(Ty);
  if (const auto *Basic = dyn_cast_if_present<DIBasicType>(Ty)) {
    unsigned Encoding = Basic->getEncoding();
    bool IsComplex = Encoding == dwarf::DW_ATE_complex_float;
    return findType(Encoding == dwarf::DW_ATE_boolean
                        ? 1
                        : Basic->getSizeInBits() / (IsComplex ? 2 : 1),
                    IsComplex || Encoding == dwarf::DW_ATE_float,
                    Basic->getSignedness() == DIBasicType::Signedness::Signed);
  }
  const auto *Composite = dyn_cast_if_present<DICompositeType>(Ty);
  if (!Composite)
    return nullptr;
  if (Composite->getTag() == dwarf::DW_TAG_array_type)
    return onlyNumberIn(Composite->getBaseType());
  SmallPtrSet<const NumberType *, 2> Found;
  for (const DINode *Element : Composite->getElements())
    if (const auto *Field = dyn_cast<DIDerivedType>(Element);
        Field && !Field->isStaticMember())
      Found.insert(onlyNumberIn(Field->getBaseType()));
  return Found.size() == 1 ? *Found.begin() : nullptr;
}

static const NumberType *typeAccessedThrough(const Argument &Pointer) {
  for (const Instruction &I : instructions(Pointer.getParent()))
    if (const Value *Address = getLoadStorePointerOperand(&I)) {
      SmallVector<const Value *> Objects;
      getUnderlyingObjects(Address, Objects);
      if (is_contained(Objects, &Pointer))
        return numberType(getLoadStoreType(&I)->getScalarType(), true);
    }
  return nullptr;
}

/// Whether \p Declared is a number or a pointer, as \p Arg is.
static bool describe(Parameter &P, const Argument &Arg,
                     const DIType *Declared) {
  Declared = bare(Declared);
  if (!P.IsArray) {
    P.Type = onlyNumberIn(Declared);
    return isa_and_present<DIBasicType>(Declared) && P.Type &&
           P.Type == numberType(Arg.getType(), P.Type->IsSigned);
  }
  const auto *Pointer = dyn_cast_if_present<DIDerivedType>(Declared);
  if (!Pointer)
    return false;
  const DIType *Element = bare(Pointer->getBaseType());
  P.Type = Element ? onlyNumberIn(Element) : findType(8, false, false);
  if (Element && P.Type)
    P.Width = std::max<uint64_t>(1, Element->getSizeInBits() /
                                        std::max(P.Type->Bits, 8U));
  return P.Type != nullptr;
}

Expected<Signature> Signature::of(const Function &F) {
  SmallVector<const DILocalVariable *> Declared;
  if (const DISubprogram *Source = F.getSubprogram())
    for (const DINode *Node : Source->getRetainedNodes())
      if (const auto *Local = dyn_cast<DILocalVariable>(Node);
          Local && Local->isParameter())
        Declared.push_back(Local);
  sort(Declared, [](auto *X, auto *Y) { return X->getArg() < Y->getArg(); });
  if (F.isVarArg() || F.getCallingConv() != CallingConv::C)
    return createStringError("it is not called like a plain C function");
  if (F.hasStructRetAttr() ||
      (!Declared.empty() && Declared.size() != F.arg_size()))
    return createStringError("it takes or returns a record by value");

  Signature Result{F.getName().str()};
  for (const Argument &Arg : F.args()) {
    const DILocalVariable *Local =
        Declared.empty() ? nullptr : Declared[Arg.getArgNo()];
    StringRef Name = Local ? Local->getName() : Arg.getName();
    Parameter &P = Result.Parameters.emplace_back(Parameter{
        isIdentifier(Name) ? Name.str() : "arg" + utostr(Arg.getArgNo()),
        nullptr, Arg.getType()->isPointerTy()});
    if (!Local)
      P.Type = P.IsArray ? typeAccessedThrough(Arg)
                         : numberType(Arg.getType(), !Arg.hasZExtAttr());
    if (Arg.hasByValAttr() ||
        (Local ? !describe(P, Arg, Local->getType()) : !P.Type && !P.IsArray))
      return createStringError(
          "'" + P.Name +
          "' is neither a number nor a pointer to numbers of one type");
  }
  const Type *Returned = F.getReturnType();
  Result.Result =
      Returned->isPointerTy()
          ? findType(64, false, false)
          : numberType(Returned, !F.hasRetAttribute(Attribute::ZExt));
  if (!Result.Result && !Returned->isVoidTy())
    return createStringError("it returns neither a number nor a pointer");
  return Result;
}
