#include "bench/DebugTypes.h"
#include "bench/Sweep.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace lanewise;

static const DIDerivedType *asDerived(const DIType *Ty,
                                      ArrayRef<dwarf::Tag> Tags) {
  const auto *Derived = dyn_cast_if_present<DIDerivedType>(Ty);
  return Derived && is_contained(Tags, Ty->getTag()) ? Derived : nullptr;
}

static const DIDerivedType *asAlias(const DIType *Ty) {
  return asDerived(Ty,
                   {dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                    dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type});
}

const DIType *lanewise::unqualified(const DIType *Ty) {
  const DIDerivedType *Alias = asAlias(Ty);
  return Alias ? unqualified(Alias->getBaseType()) : Ty;
}

const DIType *lanewise::bare(const DIType *Ty) {
  Ty = unqualified(Ty);
  if (Ty && Ty->getTag() == dwarf::DW_TAG_enumeration_type)
    return bare(cast<DICompositeType>(Ty)->getBaseType());
  return Ty;
}

bool lanewise::isConst(const DIType *Ty) {
  const DIDerivedType *Alias = asAlias(Ty);
  return Alias && (Ty->getTag() == dwarf::DW_TAG_const_type ||
                   isConst(Alias->getBaseType()));
}

const DIDerivedType *lanewise::asPointer(const DIType *Ty) {
  return asDerived(unqualified(Ty),
                   {dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type,
                    dwarf::DW_TAG_rvalue_reference_type});
}

const DICompositeType *lanewise::asStandard(const DIType *Ty, StringRef Name) {
  const auto *Class = dyn_cast_if_present<DICompositeType>(unqualified(Ty));
  if (!Class || Class->getName().split('<').first != Name)
    return nullptr;
  const auto *Space = dyn_cast_if_present<DINamespace>(Class->getScope());
  while (Space && Space->getExportSymbols())
    Space = dyn_cast_if_present<DINamespace>(Space->getScope());
  return Space && Space->getName() == "std" ? Class : nullptr;
}

const DIType *lanewise::typeArgument(const DICompositeType &Instance,
                                     unsigned Index) {
  DITemplateParameterArray Given = Instance.getTemplateParams();
  return Index < Given.size() && isa<DITemplateTypeParameter>(Given[Index])
             ? Given[Index]->getType()
             : nullptr;
}

std::optional<uint64_t> lanewise::fixedExtent(const DICompositeType &Instance) {
  for (const DITemplateParameter *Given : Instance.getTemplateParams())
    if (const auto *Value = dyn_cast<DITemplateValueParameter>(Given))
      if (const auto *Extent =
              mdconst::dyn_extract_or_null<ConstantInt>(Value->getValue());
          Extent && !Extent->isMinusOne())
        return Extent->getZExtValue();
  return std::nullopt;
}

/// The result's, and then the parameters'.
static SmallVector<const DIType *> typesOf(const Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  SmallVector<const DIType *> Types;
  if (Source && Source->getType())
    for (const DIType *Ty : Source->getType()->getTypeArray())
      Types.push_back(Ty);
  return Types;
}

std::optional<std::vector<DeclaredParameter>>
lanewise::declaredParameters(const Function &F) {
  SmallVector<const DIType *> Types = typesOf(F);
  if (Types.empty())
    return std::nullopt;
  std::vector<DeclaredParameter> All;
  for (const DIType *Ty : drop_begin(Types))
    if (Ty) // Null stands for "...".
      All.push_back({"arg" + utostr(All.size()), Ty});
  for (const DINode *Node : F.getSubprogram()->getRetainedNodes()) {
    const auto *Local = dyn_cast<DILocalVariable>(Node);
    if (!Local || !Local->isParameter() || Local->getArg() > All.size() ||
        !isIdentifier(Local->getName()))
      continue;
    // The members of a parameter pack have one name.
    if (none_of(All, [&](auto &P) { return P.Name == Local->getName(); }))
      All[Local->getArg() - 1].Name = Local->getName();
  }
  return All;
}

const DIType *lanewise::declaredResult(const Function &F) {
  SmallVector<const DIType *> Types = typesOf(F);
  return Types.empty() ? nullptr : Types.front();
}
