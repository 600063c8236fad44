#include "bench/Spelling.h"
#include "bench/DebugTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"

using namespace llvm;
using namespace lanewise;

std::string lanewise::scopedName(const DIScope &Named) {
  std::string Name = Named.getName().str();
  for (const DIScope *Around = Named.getScope();
       isa_and_present<DINamespace, DICompositeType>(Around);
       Around = Around->getScope()) {
    const auto *Space = dyn_cast<DINamespace>(Around);
    if (!Around->getName().empty() && !(Space && Space->getExportSymbols()))
      Name.insert(0, Around->getName().str() + "::");
  }
  return Name;
}

static std::string nameOf(const DIType &Ty, bool IsCxx) {
  if (const auto *Basic = dyn_cast<DIBasicType>(&Ty);
      Basic && Basic->getEncoding() == dwarf::DW_ATE_complex_float)
    return Ty.getSizeInBits() == 64 ? "_Complex float" : "_Complex double";
  // Shorter without the arguments that are there by default.
  for (StringRef Template : {"vector", "span"})
    if (const DICompositeType *Instance = asStandard(&Ty, Template);
        Instance == &Ty && Instance->getTemplateParams().size() == 2 &&
        Instance->getTemplateParams()[1]->isDefault())
      return "std::" + Template.str() + "<" +
             declaration(typeArgument(*Instance, 0), "", IsCxx) + ">";
  if (IsCxx)
    return scopedName(Ty);
  switch (Ty.getTag()) {
  case dwarf::DW_TAG_structure_type:
    return "struct " + Ty.getName().str();
  case dwarf::DW_TAG_union_type:
    return "union " + Ty.getName().str();
  case dwarf::DW_TAG_enumeration_type:
    return "enum " + Ty.getName().str();
  default:
    return Ty.getName().str();
  }
}

/// Brackets and calls bind more tightly than a star.
static std::string grouped(const std::string &Name) {
  return Name.find_first_of("*&") < Name.find_first_of("([") ? "(" + Name + ")"
                                                             : Name;
}

static std::string arrayDeclaration(const DICompositeType &Array,
                                    const std::string &Name, bool IsCxx) {
  if (Array.isVector())
    return declaration(Array.getBaseType(),
                       "__attribute__((vector_size(" +
                           utostr(Array.getSizeInBits() / 8) + "))) " + Name,
                       IsCxx);
  std::string Declarator = grouped(Name);
  for (const DINode *Range : Array.getElements()) {
    const auto *Count =
        dyn_cast_if_present<ConstantInt *>(cast<DISubrange>(Range)->getCount());
    bool IsKnown = Count && !Count->isNegative();
    Declarator += "[" + (IsKnown ? utostr(Count->getZExtValue()) : "") + "]";
  }
  return declaration(Array.getBaseType(), Declarator, IsCxx);
}

static std::string functionDeclaration(const DISubroutineType &Called,
                                       const std::string &Name, bool IsCxx) {
  auto Types = Called.getTypeArray();
  SmallVector<std::string> Parameters;
  for (unsigned Index = 1; Index < Types.size(); ++Index)
    if (!Types[Index] || !Types[Index]->isArtificial())
      Parameters.push_back(Types[Index] ? declaration(Types[Index], "", IsCxx)
                                        : "...");
  return declaration(Types.size() ? Types[0] : nullptr,
                     grouped(Name) + "(" + join(Parameters, ", ") + ")", IsCxx);
}

static std::string derivedDeclaration(const DIDerivedType &Ty,
                                      const std::string &Name, bool IsCxx) {
  const DIType *Base = Ty.getBaseType();
  switch (Ty.getTag()) {
  case dwarf::DW_TAG_pointer_type:
    return declaration(Base, "*" + Name, IsCxx);
  case dwarf::DW_TAG_reference_type:
    return declaration(Base, "&" + Name, IsCxx);
  case dwarf::DW_TAG_rvalue_reference_type:
    return declaration(Base, "&&" + Name, IsCxx);
  case dwarf::DW_TAG_ptr_to_member_type:
    return declaration(Base, scopedName(*Ty.getClassType()) + "::*" + Name,
                       IsCxx);
  case dwarf::DW_TAG_const_type:
    return asPointer(Base) ? declaration(Base, "const " + Name, IsCxx)
                           : "const " + declaration(Base, Name, IsCxx);
  case dwarf::DW_TAG_volatile_type:
    return declaration(Base, "volatile " + Name, IsCxx);
  case dwarf::DW_TAG_atomic_type:
    return "_Atomic(" + declaration(Base, "", IsCxx) + ") " + Name;
  default:
    return declaration(Base, Name, IsCxx);
  }
}

std::string lanewise::declaration(const DIType *Ty, const std::string &Name,
                                  bool IsCxx) {
  if (const auto *Called = dyn_cast_if_present<DISubroutineType>(Ty))
    return functionDeclaration(*Called, Name, IsCxx);
  if (Ty && Ty->getTag() == dwarf::DW_TAG_array_type)
    return arrayDeclaration(*cast<DICompositeType>(Ty), Name, IsCxx);
  if (const auto *Derived = dyn_cast_if_present<DIDerivedType>(Ty);
      Derived && (Ty->getTag() != dwarf::DW_TAG_typedef || Ty->isPrivate() ||
                  Ty->isProtected()))
    return derivedDeclaration(*Derived, Name, IsCxx);
  return (Ty ? nameOf(*Ty, IsCxx) : "void") + (Name.empty() ? "" : " " + Name);
}

const DIType *lanewise::assignable(const DIType *Ty) {
  bool IsQualified = Ty != unqualified(Ty) &&
                     (Ty->getTag() != dwarf::DW_TAG_typedef || isConst(Ty));
  return IsQualified ? assignable(cast<DIDerivedType>(Ty)->getBaseType()) : Ty;
}

std::string lanewise::stringInC(StringRef Text) {
  std::string Literal;
  raw_string_ostream OS(Literal);
  OS << '"';
  OS.write_escaped(Text) << '"';
  return Literal;
}
