#include "emit/arm/Attributes.h"
#include "TestFunction.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

namespace {

TEST(Attributes, ArmInheritsWhatGovernsItsInstructions) {
  TestFunction Parent{
      "define void @f() null_pointer_is_valid speculative_load_hardening "
      "noinline norecurse uwtable \"denormal-fp-math\"=\"preserve-sign\" {\n"
      " ret void\n}",
      "x86-64"};
  Function *Arm =
      Function::Create(Parent.F.getFunctionType(), Function::PrivateLinkage,
                       "arm", Parent.F.getParent());
  inheritAttributes(*Arm, Parent.F);
  EXPECT_TRUE(Arm->nullPointerIsDefined());
  EXPECT_TRUE(Arm->hasFnAttribute(Attribute::SpeculativeLoadHardening));
  EXPECT_TRUE(Arm->hasFnAttribute("denormal-fp-math"));
  EXPECT_FALSE(Arm->hasFnAttribute(Attribute::NoInline));
  EXPECT_FALSE(Arm->doesNotRecurse());
}

// A new LLVM's attributes must be sorted before this passes again.
TEST(Attributes, EachOneIsClassified) {
  std::string Others;
  for (unsigned Number = Attribute::FirstEnumAttr;
       Number < Attribute::EndAttrKinds; ++Number)
    if (auto Kind = static_cast<Attribute::AttrKind>(Number);
        Attribute::canUseAsFnAttr(Kind) && !governsInstructions(Kind))
      Others += (Attribute::getNameFromAttrKind(Kind) + " ").str();
  EXPECT_EQ(Others,
            "alwaysinline builtin cold convergent "
            "coro_only_destroy_when_complete coro_elide_safe "
            "fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable "
            "mustprogress naked nobuiltin nocallback nocf_check "
            "nocreateundeforpoison nodivergencesource noduplicate nofree "
            "noinline nomerge noprofile norecurse noredzone noreturn "
            "nosanitize_bounds nosanitize_coverage nosync nounwind "
            "nonlazybind optdebug optnone presplitcoroutine returns_twice "
            "safestack sanitize_alloc_token sanitize_realtime "
            "sanitize_realtime_blocking shadowcallstack skipprofile "
            "speculatable ssp sspreq sspstrong willreturn preallocated "
            "allockind allocsize memory alignstack uwtable ");
}

} // namespace
