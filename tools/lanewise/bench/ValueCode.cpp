#include "bench/ValueCode.h"
#include "bench/DebugTypes.h"
#include "bench/Spelling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace lanewise;

/// Arrays within arrays grow by a factor of `length` each.
static constexpr unsigned MostLoops = 2;

static bool isFloat(const DIType *Ty) {
  const auto *Basic = dyn_cast_if_present<DIBasicType>(bare(Ty));
  return Basic &&
         is_contained({dwarf::DW_ATE_float, dwarf::DW_ATE_complex_float},
                      Basic->getEncoding());
}

static bool isNumber(const DIType *Ty) {
  Ty = unqualified(Ty);
  return Ty &&
         is_contained({dwarf::DW_TAG_base_type, dwarf::DW_TAG_enumeration_type},
                      Ty->getTag());
}

static const DICompositeType *asRecord(const DIType *Ty) {
  Ty = unqualified(Ty);
  return Ty && is_contained({dwarf::DW_TAG_structure_type,
                             dwarf::DW_TAG_class_type,
                             dwarf::DW_TAG_union_type},
                            Ty->getTag())
             ? cast<DICompositeType>(Ty)
             : nullptr;
}

/// Whether zeroed memory is not yet such an object.
static bool needsConstructor(const DIType *Ty) {
  const DICompositeType *Record = asRecord(Ty);
  return Record &&
         (Record->isTypePassByReference() || Record->getVTableHolder());
}

void ValueCode::line(const Twine &Text) {
  OS.indent(2 * (Depth + 1)) << Text << '\n';
}

void ValueCode::forEach(const std::string &Array, const std::string &Count,
                        const DIType *Element, Visit Action) {
  std::string Index = "i" + utostr(Depth);
  line(formatv("for (long {0} = 0; {0} < {1}; {0}++) {{", Index, Count));
  ++Depth;
  (this->*Action)(Array + "[" + Index + "]", Element);
  --Depth;
  line("}");
}

/// For the types that know their own length.
bool ValueCode::visitElements(const std::string &Place, const DIType *Ty,
                              Visit Action) {
  for (StringRef Template : {"vector", "span", "array", "basic_string"})
    if (const DICompositeType *Instance = asStandard(Ty, Template)) {
      forEach(Place, "(long)" + Place + ".size()", typeArgument(*Instance, 0),
              Action);
      return true;
    }
  const auto *Array = dyn_cast_if_present<DICompositeType>(unqualified(Ty));
  if (!Array || Array->getTag() != dwarf::DW_TAG_array_type)
    return false;
  const DIType *Element = Array->getBaseType();
  uint64_t Bits = unqualified(Element)->getSizeInBits();
  if (!Array->getSizeInBits() || !Bits) {
    todo("the array " + Place + " has no fixed length");
    return true;
  }
  bool IsPlain = Array->getElements().size() == 1;
  forEach(IsPlain ? Place
                  : "((" + declaration(Element, "*", IsCxx) + ")" + Place + ")",
          utostr(Array->getSizeInBits() / Bits), Element, Action);
  return true;
}

static bool isPublic(const DIDerivedType &Field, const DICompositeType &Class) {
  bool IsByDefault = !Field.isPrivate() && !Field.isProtected();
  return Field.isPublic() ||
         (IsByDefault && Class.getTag() != dwarf::DW_TAG_class_type);
}

void ValueCode::visitFields(const std::string &Place,
                            const DICompositeType &Class, Visit Action) {
  Open.push_back(&Class);
  bool HidesSome = false;
  for (const DINode *Element : Class.getElements()) {
    const auto *Field = dyn_cast<DIDerivedType>(Element);
    if (!Field || Field->isStaticMember() || Field->isArtificial() ||
        !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance},
                      Field->getTag()))
      continue;
    // The fields of a base, or of a member without a name, are the record's.
    StringRef Name = Field->getName();
    if (!isPublic(*Field, Class))
      HidesSome = true;
    else if (Action == &ValueCode::report || !isConst(Field->getBaseType()))
      (this->*Action)(Name.empty() ? Place : Place + "." + Name.str(),
                      Field->getBaseType());
    if (Class.getTag() == dwarf::DW_TAG_union_type)
      break;
  }
  if (HidesSome)
    todo((Action == &ValueCode::report ? "report" : "set") +
         (" what " + Place + " keeps private"));
  Open.pop_back();
}

/// Not to a function, a list's next node, a FILE, or a type that is only
/// declared.
bool ValueCode::canFollow(const DIType *Pointee) const {
  const DIType *Bare = unqualified(Pointee);
  return Depth < MostLoops && !is_contained(Open, Bare) &&
         (!Bare ||
          (Bare->getSizeInBits() > 0 && Bare->getName() != "_IO_FILE"));
}

void ValueCode::fillNumber(const std::string &Place, const DIType *Ty) {
  const DIType *Bare = unqualified(Ty);
  if (!isa<DIBasicType>(Bare))
    return todo("set " + Place);
  bool IsBool = cast<DIBasicType>(Bare)->getEncoding() == dwarf::DW_ATE_boolean;
  // Small and positive integers neither overflow nor divide by zero.
  StringRef Integer = IsBool ? "uniform(0, 2) < 1" : "uniform(1, 101)";
  line(Place + " = " + (isFloat(Ty) ? "uniform(-1, 1)" : Integer) + ";");
}

/// Through a temporary, since the elements may be const where they are used.
std::string ValueCode::allocate(const DIType *Element,
                                const std::string &Count) {
  std::string Name = "array" + utostr(++Temporaries),
              Declared = declaration(Element, "*" + Name, IsCxx);
  if (needsConstructor(Element))
    line(formatv("{0} = new {1}[{2}]();", Declared,
                 declaration(Element, "", IsCxx), Count));
  else
    line(formatv("{0} = {1}buffer({2} * sizeof *{3});", Declared,
                 IsCxx ? "(" + declaration(Element, "*", IsCxx) + ")" : "",
                 Count, Name));
  forEach(Name, Count, Element, &ValueCode::fill);
  return Name;
}

void ValueCode::fillPointer(const std::string &Place, const DIType *Pointee) {
  if (!canFollow(Pointee))
    return todo("set the pointer " + Place);
  if (unqualified(Pointee))
    return line(Place + " = " + allocate(assignable(Pointee), "length") + ";");
  todo("fill what " + Place + " points to");
  line(Place + " = buffer(length * sizeof(double));");
}

void ValueCode::fillSpan(const std::string &Place,
                         const DICompositeType &Span) {
  std::optional<uint64_t> Extent = fixedExtent(Span);
  std::string Count = Extent ? utostr(*Extent) : "length";
  line(formatv("{0} = {1}({2}, {3});", Place, declaration(&Span, "", IsCxx),
               allocate(assignable(typeArgument(Span, 0)), Count), Count));
}

void ValueCode::fill(const std::string &Place, const DIType *Ty) {
  if (isNumber(Ty))
    return fillNumber(Place, Ty);
  if (const DIDerivedType *Pointer = asPointer(Ty);
      Pointer && Pointer->getTag() == dwarf::DW_TAG_pointer_type)
    return fillPointer(Place, Pointer->getBaseType());
  for (StringRef Template : {"vector", "basic_string", "span"}) {
    const DICompositeType *Instance = asStandard(Ty, Template);
    if (!Instance)
      continue;
    const DIType *Element = typeArgument(*Instance, 0);
    if (!Element || !canFollow(Element))
      return todo("fill " + Place);
    if (Template == "span")
      return fillSpan(Place, *Instance);
    line(Place + ".resize(length);");
  }
  if (visitElements(Place, Ty, &ValueCode::fill))
    return;
  if (const DICompositeType *Record = asRecord(Ty))
    return visitFields(Place, *Record, &ValueCode::fill);
  todo("set " + Place);
}

void ValueCode::reportPointer(const std::string &Place, const DIType *Pointee) {
  if (!KnowsLengths) {
    todo("report what " + Place + " points to");
    return line("result_integer(" + Place + " != 0);");
  }
  if (!canFollow(Pointee) || isConst(Pointee))
    return;
  if (unqualified(Pointee))
    return forEach(Place, "length", Pointee, &ValueCode::report);
  line("result_bytes(" + Place + ", length * sizeof(double));");
}

void ValueCode::reportResult(const std::string &Place, const DIType *Ty) {
  SaveAndRestore Unknown(KnowsLengths, false);
  report(Place, Ty);
}

void ValueCode::report(const std::string &Place, const DIType *Ty) {
  if (isNumber(Ty))
    return line(
        (isFloat(Ty) ? "result_float((double)" : "result_integer((int64_t)") +
        Place + ");");
  if (const DIDerivedType *Pointer = asPointer(Ty)) {
    // fill() cannot set a reference, or a const pointer.
    if (Pointer->getTag() == dwarf::DW_TAG_pointer_type && !isConst(Ty))
      reportPointer(Place, Pointer->getBaseType());
    return;
  }
  const DICompositeType *Record = asRecord(Ty);
  if (Record && is_contained(Open, Record))
    return todo("report " + Place);
  if (!visitElements(Place, Ty, &ValueCode::report) && Record)
    visitFields(Place, *Record, &ValueCode::report);
}
