#include "bench/Signature.h"
#include "bench/DebugTypes.h"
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

/// Whether \p Element is made of numbers of one type.
static bool describeElements(Parameter &P, const DIType *Element) {
  P.IsArray = true;
  P.Type = onlyNumberIn(Element);
  if (P.Type)
    P.Width = std::max<uint64_t>(1, bare(Element)->getSizeInBits() /
                                        std::max(P.Type->Bits, 8U));
  return P.Type != nullptr;
}

static constexpr uint64_t WordBits = 64;

/// Only one that is three pointers, unlike vector<bool> and a debug mode's.
static const DICompositeType *asPlainVector(const DIType *Ty) {
  const DICompositeType *Vector = asStandard(Ty, "vector");
  return Vector && Vector->getSizeInBits() == 3 * WordBits &&
                 asStandard(typeArgument(*Vector, 1), "allocator") &&
                 bare(typeArgument(*Vector, 0))->getName() != "bool"
             ? Vector
             : nullptr;
}

/// Only one that starts with its pointer, unlike that of GCC 10.
static const DICompositeType *asPlainSpan(const DIType *Ty) {
  const DICompositeType *Span = asStandard(Ty, "span");
  return Span && any_of(Span->getElements(),
                        [](const DINode *Element) {
                          const auto *Field = dyn_cast<DIDerivedType>(Element);
                          return Field &&
                                 Field->getTag() == dwarf::DW_TAG_member &&
                                 Field->getOffsetInBits() == 0 &&
                                 asPointer(Field->getBaseType());
                        })
             ? Span
             : nullptr;
}

static bool describeContainer(Parameter &P, const DIType *Declared) {
  P.IsConst = isConst(Declared);
  if (const DICompositeType *Span = asPlainSpan(Declared)) {
    std::optional<uint64_t> Extent = fixedExtent(*Span);
    P.HeldBy = Extent ? Holder::FixedSpan : Holder::Span;
    P.Extent = Extent.value_or(0);
    return describeElements(P, typeArgument(*Span, 0));
  }
  const DICompositeType *Vector = asPlainVector(Declared);
  if (!Vector)
    return false;
  // One that is passed by value is the caller's to make and destroy.
  P.IsConsumed |= !std::exchange(P.IsIndirect, true);
  const DICompositeType *Row = asPlainVector(typeArgument(*Vector, 0));
  P.HeldBy = Row ? Holder::Rows : Holder::Vector;
  return describeElements(P, typeArgument(Row ? *Row : *Vector, 0));
}

static bool describe(Parameter &P, const DIType *Declared) {
  if (const DIDerivedType *Pointer = asPointer(Declared)) {
    const DIType *Element = Pointer->getBaseType();
    P.IsIndirect = true;
    P.IsConsumed = Pointer->getTag() == dwarf::DW_TAG_rvalue_reference_type;
    if (unqualified(Element))
      return describeContainer(P, Element) || describeElements(P, Element);
    P.IsArray = true;
    P.Type = findType(8, false, false);
    return true;
  }
  const auto *Basic = dyn_cast_if_present<DIBasicType>(bare(Declared));
  if (!Basic)
    return describeContainer(P, Declared);
  P.Type = onlyNumberIn(Basic);
  return P.Type && Basic->getEncoding() != dwarf::DW_ATE_complex_float;
}

static Error unsuitable(const Parameter &P) {
  return createStringError("'" + P.Name +
                           "' is neither a number nor a pointer to numbers of "
                           "one type, nor a std::vector or std::span of them");
}

static Expected<std::vector<Parameter>>
fromSource(ArrayRef<DeclaredParameter> Declared) {
  std::vector<Parameter> All;
  for (const auto &[Name, Type] : Declared)
    if (Parameter &P = All.emplace_back(Parameter{Name}); !describe(P, Type))
      return unsuitable(P);
  return All;
}

static Expected<std::vector<Parameter>> fromIR(const Function &F) {
  std::vector<Parameter> All;
  for (const Argument &Arg : F.args()) {
    StringRef Name = Arg.getName();
    Parameter &P = All.emplace_back(Parameter{
        isIdentifier(Name) ? Name.str() : "arg" + utostr(Arg.getArgNo()),
        nullptr, Arg.getType()->isPointerTy()});
    P.Type = P.IsArray ? typeAccessedThrough(Arg)
                       : numberType(Arg.getType(), !Arg.hasZExtAttr());
    if (Arg.hasByValAttr() || (!P.Type && !P.IsArray))
      return unsuitable(P);
  }
  return All;
}

/// Whether \p F has the arguments that a caller in C would pass. Optimized IR
/// may have lost some, and other languages have conventions of their own.
static bool takes(const Function &F, ArrayRef<Parameter> Declared) {
  auto Left = to_vector(make_pointer_range(F.args()));
  const auto *Next = Left.begin() + F.hasStructRetAttr();
  for (const Parameter &P : Declared) {
    if (Next == Left.end())
      return false;
    const Argument &Arg = **Next++;
    bool IsPointer = Arg.getType()->isPointerTy() && !Arg.hasByValAttr();
    bool IsSpanValue = P.isContainer() && !P.IsIndirect;
    if (IsSpanValue && P.HeldBy == Holder::Span && IsPointer &&
        Next++ == Left.end())
      return false;
    if (P.IsArray ? !IsPointer && !IsSpanValue
                  : P.Type != numberType(Arg.getType(), P.Type->IsSigned))
      return false;
  }
  return Next == Left.end();
}

static Error describeResult(Signature &Of, const Function &F) {
  const Type *Returned = F.getReturnType();
  if (Parameter Vector; asPlainVector(declaredResult(F)) &&
                        describeContainer(Vector, declaredResult(F))) {
    Of.Result = Vector.Type;
    Of.ResultHeldBy = Vector.HeldBy;
    return Error::success();
  }
  Of.Result = Returned->isPointerTy()
                  ? findType(64, false, false)
                  : numberType(Returned, !F.hasRetAttribute(Attribute::ZExt));
  if (F.hasStructRetAttr() || (!Of.Result && !Returned->isVoidTy()))
    return createStringError(
        "it returns neither a number, a pointer nor a std::vector of numbers");
  return Error::success();
}

Expected<Signature> Signature::of(const Function &F) {
  if (F.isVarArg() || F.getCallingConv() != CallingConv::C)
    return createStringError("it is not called like a plain C function");
  Signature Result{F.getName().str()};
  if (Error Failure = describeResult(Result, F))
    return Failure;
  auto Declared = declaredParameters(F);
  if (Error Failure = (Declared ? fromSource(*Declared) : fromIR(F))
                          .moveInto(Result.Parameters))
    return Failure;
  if (Declared && !takes(F, Result.Parameters))
    return createStringError("it is not called like a plain C function");
  return Result;
}
