// Compares the issue slots that lower() counts for small functions with the
// instructions that LLVM's back end emits for them. They may differ by one
// instruction or by a quarter, whichever is more.
#include "cost/Uops.h"
#include "TestFunction.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/Regex.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

namespace {

/// In the text, [T] is a vector of T with as many lanes as a register has for
/// elements of Bits. Body reads %a, %b and %p, and defines %r.
struct Case {
  const char *Name;
  unsigned Bits;
  const char *In;
  const char *Out;
  const char *Body;

  friend std::ostream &operator<<(std::ostream &Out, const Case &C) {
    return Out << C.Body;
  }
};

using UopsTest = testing::TestWithParam<std::tuple<Case, const char *>>;

} // namespace

// clang-format off
constexpr Case Cases[] = {
  {"Add", 32, "[i32]", "[i32]", "%r = add [i32] %a, %b"},
  {"AddFourRegisters", 8, "[i32]", "[i32]", "%r = add [i32] %a, %b"},
  {"FoldedLoad", 32, "[float]", "[float]", "%x = load [float], ptr %p  %r = fadd [float] %a, %x"},
  {"Fused", 32, "[float]", "[float]", "%x = fmul contract [float] %a, %b  %r = fadd contract [float] %x, %a"},
  {"Divide", 64, "[double]", "[double]", "%r = fdiv [double] %a, %b"},
  {"MultiplyBytes", 8, "[i8]", "[i8]", "%r = mul [i8] %a, %b"},
  {"MultiplyInts", 32, "[i32]", "[i32]", "%r = mul [i32] %a, %b"},
  {"MultiplyLongs", 64, "[i64]", "[i64]", "%r = mul [i64] %a, %b"},
  {"DivideByConstant", 32, "[i32]", "[i32]", "%r = udiv [i32] %a, splat (i32 7)"},
  {"DivideInts", 32, "[i32]", "[i32]", "%r = sdiv [i32] %a, %b"},
  {"ShiftBytes", 8, "[i8]", "[i8]", "%r = lshr [i8] %a, splat (i8 3)"},
  {"ShiftShortsByLane", 16, "[i16]", "[i16]", "%r = shl [i16] %a, %b"},
  {"ShiftLongsSigned", 64, "[i64]", "[i64]", "%r = ashr [i64] %a, splat (i64 5)"},
  {"Select", 32, "[float]", "[float]", "%c = fcmp ult [float] %a, zeroinitializer  %r = select [i1] %c, [float] %a, [float] %b"},
  {"UnsignedCompare", 32, "[i32]", "[i32]", "%c = icmp ult [i32] %a, %b  %r = sext [i1] %c to [i32]"},
  {"MinimumLongs", 64, "[i64]", "[i64]", "%r = call [i64] @llvm.umin([i64] %a, [i64] %b)"},
  {"MinimumFloats", 32, "[float]", "[float]", "%r = call [float] @llvm.minnum([float] %a, [float] %b)"},
  {"SaturatingAdd", 8, "[i8]", "[i8]", "%r = call [i8] @llvm.uadd.sat([i8] %a, [i8] %b)"},
  {"CountBits", 32, "[i32]", "[i32]", "%r = call [i32] @llvm.ctpop([i32] %a)"},
  {"Extend", 32, "[i8]", "[i32]", "%r = zext [i8] %a to [i32]"},
  {"ExtendToFour", 8, "[i8]", "[i32]", "%r = sext [i8] %a to [i32]"},
  {"ExtendLoad", 16, "[i16]", "[i32]", "%x = load [i16], ptr %p  %r = zext [i16] %x to [i32]"},
  {"Truncate", 32, "[i32]", "[i16]", "%r = trunc [i32] %a to [i16]"},
  {"TruncateFromFour", 8, "[i32]", "[i8]", "%r = trunc [i32] %a to [i8]"},
  {"Average", 8, "[i8]", "[i8]", "%x = zext [i8] %a to [i16]  %y = zext [i8] %b to [i16]  %s = add [i16] %x, splat (i16 1)  %t = add [i16] %s, %y  %h = lshr [i16] %t, splat (i16 1)  %r = trunc [i16] %h to [i8]"},
  {"HighProduct", 16, "[i16]", "[i16]", "%x = sext [i16] %a to [i32]  %y = sext [i16] %b to [i32]  %m = mul [i32] %x, %y  %h = lshr [i32] %m, splat (i32 16)  %r = trunc [i32] %h to [i16]"},
  {"SaturatingTruncate", 16, "[i32]", "[i16]", "%l = call [i32] @llvm.smax([i32] %a, [i32] splat (i32 -32768))  %h = call [i32] @llvm.smin([i32] %l, [i32] splat (i32 32767))  %r = trunc [i32] %h to [i16]"},
  {"SignedToFloat", 32, "[i32]", "[float]", "%r = sitofp [i32] %a to [float]"},
  {"UnsignedToFloat", 32, "[i32]", "[float]", "%r = uitofp [i32] %a to [float]"},
  {"LongToDouble", 64, "[i64]", "[double]", "%r = sitofp [i64] %a to [double]"},
  {"FloatToDouble", 32, "[float]", "[double]", "%r = fpext [float] %a to [double]"},
  {"Broadcast", 32, "i32", "[i32]", "%x = insertelement [i32] poison, i32 %a, i64 0  %r = shufflevector [i32] %x, [i32] poison, [i32] zeroinitializer"},
  {"Unpack", 32, "<8 x float>", "<8 x float>", "%r = shufflevector <8 x float> %a, <8 x float> %b, <8 x i32> <i32 0, i32 8, i32 1, i32 9, i32 4, i32 12, i32 5, i32 13>"},
  {"EvenLanes", 32, "<8 x float>", "<8 x float>", "%r = shufflevector <8 x float> %a, <8 x float> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>"},
  {"SumInts", 32, "[i32]", "i32", "%r = call i32 @llvm.vector.reduce.add([i32] %a)"},
  {"SumBytes", 8, "[i8]", "i8", "%r = call i8 @llvm.vector.reduce.add([i8] %a)"},
  {"SumFloats", 32, "[float]", "float", "%r = call reassoc float @llvm.vector.reduce.fadd(float -0.0, [float] %a)"},
  {"SumFloatsInOrder", 32, "[float]", "float", "%r = call float @llvm.vector.reduce.fadd(float 1.0, [float] %a)"},
  {"MaskedLoad", 32, "[i32]", "[i32]", "%c = icmp sgt [i32] %a, %b  %r = call [i32] @llvm.masked.load(ptr %p, [i1] %c, [i32] poison)"},
  {"ScalarAddress", 32, "i64", "i64", "%q = getelementptr i64, ptr %p, i64 %a  %x = load i64, ptr %q  %r = mul i64 %x, %b"},
};

/// These are checked at every level of x86.
constexpr Case X86Cases[] = {
  {"Distance", 8, "[i8]", "i32", "%x = zext [i8] %a to [i16]  %y = zext [i8] %b to [i16]  %d = sub [i16] %x, %y  %m = call [i16] @llvm.abs([i16] %d, i1 false)  %w = zext [i16] %m to [i32]  %r = call i32 @llvm.vector.reduce.add([i32] %w)"},
  {"FlagsToBytes", 8, "[i32]", "[i8]", "%c = icmp eq [i32] %a, %b  %r = zext [i1] %c to [i8]"},
  {"ScalarCountBits", 64, "i64", "i64", "%r = call i64 @llvm.ctpop(i64 %a)"},
  {"DistanceOfEight", 8, "<8 x i8>", "i32", "%x = zext <8 x i8> %a to <8 x i32>  %y = zext <8 x i8> %b to <8 x i32>  %d = sub <8 x i32> %x, %y  %m = call <8 x i32> @llvm.abs(<8 x i32> %d, i1 true)  %r = call i32 @llvm.vector.reduce.add(<8 x i32> %m)"},
  {"SumWidenedBytes", 8, "[i8]", "i32", "%x = zext [i8] %a to [i32]  %r = call i32 @llvm.vector.reduce.add([i32] %x)"},
  {"DotShorts", 16, "[i16]", "i32", "%x = sext [i16] %a to [i32]  %y = sext [i16] %b to [i32]  %m = mul [i32] %x, %y  %r = call i32 @llvm.vector.reduce.add([i32] %m)"},
  {"SquaredDistance", 16, "[i8]", "i32", "%x = zext [i8] %a to [i32]  %y = zext [i8] %b to [i32]  %d = sub [i32] %x, %y  %m = mul [i32] %d, %d  %r = call i32 @llvm.vector.reduce.add([i32] %m)"},
  {"ClampToBytes", 16, "[i32]", "[i8]", "%l = call [i32] @llvm.smax([i32] %a, [i32] zeroinitializer)  %h = call [i32] @llvm.umin([i32] %l, [i32] splat (i32 255))  %r = trunc [i32] %h to [i8]"},
  {"TruncateWhatFits", 8, "[i16]", "[i8]", "%h = lshr [i16] %a, splat (i16 8)  %r = trunc [i16] %h to [i8]"},
  {"ByteDistances", 8, "[i8]", "[i8]", "%x = zext [i8] %a to [i32]  %y = zext [i8] %b to [i32]  %d = sub nsw [i32] %x, %y  %m = call [i32] @llvm.abs([i32] %d, i1 true)  %r = trunc [i32] %m to [i8]"},
  {"AverageRoundedDown", 8, "[i8]", "[i8]", "%x = zext [i8] %a to [i16]  %y = zext [i8] %b to [i16]  %s = add [i16] %x, %y  %h = lshr [i16] %s, splat (i16 1)  %r = trunc [i16] %h to [i8]"},
  {"HighProductWithConstant", 16, "[i16]", "[i16]", "%x = sext [i16] %a to [i32]  %m = mul [i32] %x, splat (i32 12345)  %h = lshr [i32] %m, splat (i32 16)  %r = trunc [i32] %h to [i16]"},
  {"PairedProducts", 16, "<8 x i16>", "<4 x i32>", "%a0 = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>  %wa0 = sext <4 x i16> %a0 to <4 x i32>  %a1 = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>  %wa1 = sext <4 x i16> %a1 to <4 x i32>  %b0 = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>  %wb0 = sext <4 x i16> %b0 to <4 x i32>  %b1 = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>  %wb1 = sext <4 x i16> %b1 to <4 x i32>  %m = mul <4 x i32> %wa0, %wb0  %n = mul <4 x i32> %wa1, %wb1  %r = add <4 x i32> %m, %n"},
  {"ProductOfSmallInts", 32, "[i32]", "[i32]", "%x = lshr [i32] %a, splat (i32 24)  %y = ashr [i32] %b, splat (i32 20)  %r = mul [i32] %x, %y"},
  {"ProductOfInts", 64, "[i32]", "[i64]", "%x = sext [i32] %a to [i64]  %r = mul [i64] %x, splat (i64 -1234567)"},
  {"DivideShortsBy255", 16, "[i16]", "[i16]", "%r = udiv [i16] %a, splat (i16 255)"},
  {"DivideShortsBy7", 16, "[i16]", "[i16]", "%r = udiv [i16] %a, splat (i16 7)"},
  {"DivideByEight", 32, "[i32]", "[i32]", "%r = sdiv [i32] %a, splat (i32 8)"},
  {"ShiftAlike", 8, "[i32]", "[i32]", "%n = load i32, ptr %p  %x = insertelement [i32] poison, i32 %n, i64 0  %s = shufflevector [i32] %x, [i32] poison, [i32] zeroinitializer  %r = ashr [i32] %a, %s"},
  {"BytesToFloats", 32, "[i8]", "[float]", "%r = uitofp [i8] %a to [float]"},
  {"FloatsToInts", 32, "[float]", "[i32]", "%r = fptosi [float] %a to [i32]"},
  {"LesserFloat", 16, "[float]", "[float]", "%c = fcmp olt [float] %a, %b  %r = select [i1] %c, [float] %a, [float] %b"},
  {"InvertedMask", 8, "[i32]", "[i32]", "%c = icmp sgt [i32] %a, splat (i32 5)  %n = xor [i1] %c, splat (i1 true)  %r = select [i1] %n, [i32] %a, [i32] zeroinitializer"},
  {"EvenBytesOfOverlappingLoads", 8, "<32 x i8>", "<32 x i8>", "%r = shufflevector <32 x i8> %a, <32 x i8> %b, <32 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30, i32 33, i32 35, i32 37, i32 39, i32 41, i32 43, i32 45, i32 47, i32 49, i32 51, i32 53, i32 55, i32 57, i32 59, i32 61, i32 63>"},
  {"ConstantsForPhis", 32, "i64", "i64", "e: br label %l  l: %i = phi i64 [0, %e], [%j, %l]  %x = phi i64 [1, %e], [%y, %l]  %y = phi i64 [2, %e], [%r, %l]  %r = xor i64 %x, %i  %j = add i64 %i, %a  %c = icmp ult i64 %j, %r  br i1 %c, label %l, label %o  o:"},
  {"BigEndianLoad", 32, "i32", "i32", "%p0 = getelementptr i8, ptr %p, i64 0  %b0 = load i8, ptr %p0  %z0 = zext i8 %b0 to i32  %s0 = shl i32 %z0, 24  %p1 = getelementptr i8, ptr %p, i64 1  %b1 = load i8, ptr %p1  %z1 = zext i8 %b1 to i32  %s1 = shl i32 %z1, 16  %p2 = getelementptr i8, ptr %p, i64 2  %b2 = load i8, ptr %p2  %z2 = zext i8 %b2 to i32  %s2 = shl i32 %z2, 8  %p3 = getelementptr i8, ptr %p, i64 3  %b3 = load i8, ptr %p3  %z3 = zext i8 %b3 to i32  %s3 = shl i32 %z3, 0  %x = or i32 %s0, %s1  %y = or i32 %x, %s2  %r = or i32 %y, %s3"},
  {"ConstantShorts", 32, "i32", "i32", "%p0 = getelementptr i16, ptr %p, i64 0  store i16 -32768, ptr %p0  %p1 = getelementptr i16, ptr %p, i64 1  store i16 -32768, ptr %p1  %p2 = getelementptr i16, ptr %p, i64 2  store i16 -32768, ptr %p2  %p3 = getelementptr i16, ptr %p, i64 3  store i16 -32768, ptr %p3  %p4 = getelementptr i16, ptr %p, i64 4  store i16 -32768, ptr %p4  %p5 = getelementptr i16, ptr %p, i64 5  store i16 -32768, ptr %p5  %p6 = getelementptr i16, ptr %p, i64 6  store i16 -32768, ptr %p6  %p7 = getelementptr i16, ptr %p, i64 7  store i16 -32768, ptr %p7  %r = mul i32 %a, %b"},
  {"ProductWithTapFromBefore", 8, "[i16]", "[i32]", "%t = load i8, ptr %p  %w = sext i8 %t to i32  %v = insertelement [i32] poison, i32 %w, i64 0  %s = shufflevector [i32] %v, [i32] poison, [i32] zeroinitializer  store volatile [i32] %s, ptr %p  br label %n  n: %x = sext [i16] %a to [i32]  %r = mul [i32] %x, %s"},
  {"ProductWithTapsFromBefore", 8, "[i16]", "[i32]", "%t = load <4 x i8>, ptr %p  %w = sext <4 x i8> %t to <4 x i32>  %s = shufflevector <4 x i32> %w, <4 x i32> poison, [i32] zeroinitializer  store volatile [i32] %s, ptr %p  br label %n  n: %x = sext [i16] %a to [i32]  %r = mul [i32] %x, %s"},
  {"MaskToBits", 8, "<32 x i32>", "i32", "%c = icmp sgt <32 x i32> %a, zeroinitializer  %r = bitcast <32 x i1> %c to i32"},
  {"WideMaskOnBytes", 8, "[i32]", "[i8]", "%x = load [i8], ptr %p  %c = icmp sgt [i32] %a, zeroinitializer  %r = select [i1] %c, [i8] %x, [i8] splat (i8 3)"},
  {"ZipBytes", 8, "<32 x i8>", "<64 x i8>", "%r = shufflevector <32 x i8> %a, <32 x i8> %b, <64 x i32> <i32 0, i32 32, i32 1, i32 33, i32 2, i32 34, i32 3, i32 35, i32 4, i32 36, i32 5, i32 37, i32 6, i32 38, i32 7, i32 39, i32 8, i32 40, i32 9, i32 41, i32 10, i32 42, i32 11, i32 43, i32 12, i32 44, i32 13, i32 45, i32 14, i32 46, i32 15, i32 47, i32 16, i32 48, i32 17, i32 49, i32 18, i32 50, i32 19, i32 51, i32 20, i32 52, i32 21, i32 53, i32 22, i32 54, i32 23, i32 55, i32 24, i32 56, i32 25, i32 57, i32 26, i32 58, i32 27, i32 59, i32 28, i32 60, i32 29, i32 61, i32 30, i32 62, i32 31, i32 63>"},
  {"EvenShorts", 16, "<32 x i16>", "<16 x i16>", "%r = shufflevector <32 x i16> %a, <32 x i16> poison, <16 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30>"},
  {"ChannelOfPixels", 8, "<32 x i8>", "<8 x i32>", "%s = shufflevector <32 x i8> %a, <32 x i8> poison, <8 x i32> <i32 0, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28>  %r = zext <8 x i8> %s to <8 x i32>"},
  {"SaturatingScalars", 32, "i32", "i32", "%r = call i32 @llvm.sadd.sat(i32 %a, i32 %b)"},
  {"ShortCopy", 32, "ptr", "ptr", "call void @llvm.memcpy(ptr %a, ptr %b, i64 128, i1 false)  %r = load ptr, ptr %p"},
};
// clang-format on

static std::string functionFor(const Case &C, unsigned VectorBits,
                               StringRef Convention) {
  std::string Text =
      ("define " + Convention + " " + C.Out + " @f(" + C.In + " %a, " + C.In +
       " %b, ptr %p) nounwind { " + C.Body + "  ret " + C.Out + " %r }")
          .str();
  Regex Vector(R"(\[([a-z0-9]+)\])");
  while (Vector.match(Text))
    Text = Vector.sub("<" + utostr(VectorBits / C.Bits) + R"( x \1>)", Text);
  return Text;
}

static std::string assemblyOf(TestFunction &T) {
  SmallString<0> Text;
  raw_svector_ostream Out(Text);
  legacy::PassManager Passes;
  T.BackEnd->addPassesToEmitFile(Passes, Out, nullptr,
                                 CodeGenFileType::AssemblyFile);
  Passes.run(*T.M);
  return std::string(Text);
}

/// Leaves out what a loop would not repeat: the calling convention's moves and
/// the making of constants.
static int instructionsIn(StringRef Assembly) {
  Regex Instruction("^\t[a-z]");
  Regex Overhead(
      "^\t(ret|vzeroupper|push|pop)|^\tv?mov(aps|apd|dqa|dqa64|q)\t%[xyzr][a-"
      "z0-9]+, %[a-z0-9]+$|"
      "^\t(vmov|vp?broadcast|vpmov[sz]x)[a-z0-9]*\t\\.LCPI|\\(%rsp\\)|"
      "^\t(adrp|movi|mvni|movk|ptrue|movprfx)\t|:lo12:|^\tmov\t[wx][0-9]+, "
      "#|^\tmov\tv[0-9]+\\.16b|\tsp, sp");
  Regex Zeroing("xor[a-z]*\t(%[a-z0-9]+), \\1, \\1$");
  return count_if(split(Assembly, '\n'), [&](StringRef Line) {
    return Instruction.match(Line) && !Overhead.match(Line) &&
           !Zeroing.match(Line);
  });
}

TEST_P(UopsTest, CountsWhatTheBackEndEmits) {
  auto [C, Cpu] = GetParam();
  bool IsX86 = StringRef(Cpu) != "cyclone";
  unsigned X86Bits = StringSwitch<unsigned>(Cpu)
                         .Case("znver3", 256)
                         .Case("znver5", 512)
                         .Default(128);
  // These conventions pass and return several registers without memory.
  TestFunction T(IsX86 ? functionFor(C, X86Bits, "x86_regcallcc")
                       : functionFor(C, 128, "ccc"),
                 Cpu, IsX86 ? "x86_64" : "aarch64");
  double Modelled = 0;
  for (const Instruction &I : instructions(T.F))
    Modelled += lower(I, T.Machine, T.TTI)[Limit::Issue];
  std::string Assembly = assemblyOf(T);
  double Emitted = instructionsIn(Assembly);
  EXPECT_GT(Modelled, 0);
  EXPECT_NEAR(Modelled, Emitted, std::max(1.0, Emitted / 4)) << Assembly;
}

static std::string
nameOf(const testing::TestParamInfo<UopsTest::ParamType> &Info) {
  std::string Name =
      std::string(std::get<0>(Info.param).Name) + "_" + std::get<1>(Info.param);
  std::ranges::replace(Name, '-', '_');
  return Name;
}

INSTANTIATE_TEST_SUITE_P(, UopsTest,
                         testing::Combine(testing::ValuesIn(Cases),
                                          testing::Values("znver3", "znver5",
                                                          "cyclone")),
                         nameOf);
INSTANTIATE_TEST_SUITE_P(X86, UopsTest,
                         testing::Combine(testing::ValuesIn(X86Cases),
                                          testing::Values("x86-64", "znver3",
                                                          "znver5")),
                         nameOf);
