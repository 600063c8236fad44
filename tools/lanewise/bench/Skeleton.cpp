#include "bench/Skeleton.h"
#include "bench/DebugTypes.h"
#include "bench/DriverSupport.h"
#include "bench/Isolation.h"
#include "bench/Spelling.h"
#include "bench/ValueCode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanewise;

namespace {

/// The static variable that holds an argument, or the result.
struct Variable {
  std::string Name;
  const DIType *Type;
  /// The parameter's own name.
  std::string Declared;
  /// Whether the function may take its contents.
  bool IsConsumed = false;
  bool MayChange = true;
};

class Skeleton {
public:
  Skeleton(const Function &F, bool IsCxx);

  std::string write(StringRef Include);

private:
  void writeIncludes(StringRef Include);
  void declare(const Variable &One);
  void writeSetup();
  std::string call() const;
  void writeCheck();

  const Function &F;
  const DISubprogram &Source;
  bool IsCxx, HasObject = false;
  std::vector<Variable> Arguments;
  std::optional<Variable> Returned;
  std::string Text;
  raw_string_ostream OS{Text};
  ValueCode Code{OS, IsCxx};
};

} // namespace

/// A reference becomes the object that it refers to.
static Variable variableFor(std::string Name, const DIType *Ty) {
  const DIDerivedType *Pointer = asPointer(Ty);
  if (!Pointer || Pointer->getTag() == dwarf::DW_TAG_pointer_type)
    return {.Name = std::move(Name),
            .Type = assignable(Ty),
            .MayChange = !isa<DIBasicType>(unqualified(Ty))};
  return {std::move(Name), assignable(Pointer->getBaseType()), "",
          Pointer->getTag() == dwarf::DW_TAG_rvalue_reference_type};
}

Skeleton::Skeleton(const Function &F, bool IsCxx)
    : F(F), Source(*F.getSubprogram()), IsCxx(IsCxx) {
  std::vector<DeclaredParameter> Declared = declaredParameters(F).value();
  for (const DeclaredParameter &P : Declared)
    if (P.Type->isObjectPointer()) {
      HasObject = true;
      Arguments.push_back(
          {"object", assignable(asPointer(P.Type)->getBaseType())});
    } else {
      Arguments.push_back(variableFor("arg_" + P.Name, P.Type));
      Arguments.back().Declared = P.Name;
    }
  if (const DIType *Result = declaredResult(F); unqualified(Result))
    Returned = variableFor("returned", Result);
}

/// The source may have a run() or a `buffer` of its own.
static std::vector<std::string> clashingNames(const Function &F) {
  std::vector<std::string> Names{"setup",  "run",    "check",
                                 "length", "object", "returned"};
  append_range(Names, map_range(DriverHelpers, std::mem_fn(&StringRef::str)));
  erase_if(Names, [&](const std::string &Name) {
    return Name == F.getSubprogram()->getName() ||
           !definesName(*F.getParent(), Name);
  });
  return Names;
}

void Skeleton::writeIncludes(StringRef Include) {
  std::vector<std::string> Clashing = clashingNames(F);
  OS << "#include <lanewise_bench.h>\n";
  for (const std::string &Name : Clashing)
    OS << formatv("#define {0} {0}_of_source\n", Name);
  OS << "#include \"" << Include << "\"\n";
  for (const std::string &Name : Clashing)
    OS << "#undef " << Name << '\n';
}

/// Whether \p Ty is abstract, or has constructors that all take arguments.
static bool isHardToMake(const DIType *Ty) {
  const auto *Class = dyn_cast<DICompositeType>(unqualified(Ty));
  if (!Class)
    return false;
  SmallVector<unsigned> Arities;
  for (const DINode *Element : Class->getElements()) {
    const auto *Method = dyn_cast<DISubprogram>(Element);
    if (Method && Method->getVirtuality() == dwarf::DW_VIRTUALITY_pure_virtual)
      return true;
    // Its types start with the result and `this`.
    if (Method && !Method->isArtificial() &&
        Method->getName() == Class->getName().split('<').first)
      Arities.push_back(Method->getType()->getTypeArray().size() - 2);
  }
  return !Arities.empty() && !is_contained(Arities, 0U);
}

void Skeleton::declare(const Variable &One) {
  OS << "static " << declaration(One.Type, One.Name, IsCxx) << ';'
     << (isHardToMake(One.Type) ? " // TODO: construct it.\n" : "\n");
}

/// What `parameter` gives a number by default, as for generated inputs.
static StringRef defaultFor(const DIBasicType &Number) {
  if (Number.getEncoding() == dwarf::DW_ATE_float)
    return "0.75";
  return Number.getSizeInBits() >= 32 ? "length" : "3";
}

void Skeleton::writeSetup() {
  OS << "\nvoid setup(void) {\n";
  Code.line(R"(length = parameter("n", 1000);)");
  for (const Variable &Arg : Arguments)
    if (const auto *Number = dyn_cast<DIBasicType>(unqualified(Arg.Type)))
      Code.line(formatv("{0} = parameter(\"{1}\", {2});", Arg.Name,
                        Arg.Declared, defaultFor(*Number)));
    else
      Code.fill(Arg.Name, Arg.Type);
  OS << "}\n";
}

/// Every run needs the same input, so what is consumed is a copy.
static std::string passed(const Variable &Arg) {
  if (asStandard(Arg.Type, "unique_ptr"))
    return "std::move(" + Arg.Name + ") /* TODO: a new one for each run. */";
  return Arg.IsConsumed ? formatv("decltype({0})({0})", Arg.Name) : Arg.Name;
}

std::string Skeleton::call() const {
  std::string List =
      "(" + join(map_range(drop_begin(Arguments, HasObject), passed), ", ") +
      ")";
  if (!HasObject)
    return (IsCxx ? scopedName(Source) : Source.getName().str()) + List;
  const DIType *Class = Arguments[0].Type;
  if (Source.getName() == Class->getName().split('<').first)
    return "object = " + declaration(Class, "", IsCxx) + List;
  return "object." + Source.getName().str() + List;
}

void Skeleton::writeCheck() {
  OS << "\nvoid check(void) {\n";
  for (const Variable &Arg : Arguments)
    if (Arg.MayChange)
      Code.report(Arg.Name, Arg.Type);
  if (Returned)
    Code.reportResult(Returned->Name, Returned->Type);
  OS << "}\n";
}

static void writeIntroduction(raw_ostream &OS, StringRef Function) {
  OS << "// A driver for " << Function
     << "(). Its inputs are guesses: make them\n"
        "// realistic, see to each TODO, and name this file with --driver.\n";
}

std::string Skeleton::write(StringRef Include) {
  writeIntroduction(OS, scopedName(Source));
  writeIncludes(Include);
  OS << "\nstatic long length; // Of every array.\n";
  for (const Variable &Arg : Arguments)
    declare(Arg);
  if (Returned)
    declare(*Returned);
  writeSetup();
  OS << "\nvoid run(void) {\n";
  Code.line((Returned ? "returned = " : "") + call() + ";");
  OS << "}\n";
  writeCheck();
  return Text;
}

std::string lanewise::skeletonFor(const Function &F, StringRef Include,
                                  bool IsCxx) {
  return declaredParameters(F) ? Skeleton(F, IsCxx).write(Include)
                               : skeletonForIR(F);
}

/// A type of C that is passed as \p Ty is.
static std::string typeInC(Type *Ty, const DataLayout &Layout) {
  if (Ty->isVoidTy() || Ty->isPointerTy())
    return Ty->isVoidTy() ? "void" : "void *";
  if (Ty->isFloatTy() || Ty->isDoubleTy())
    return Ty->isFloatTy() ? "float" : "double";
  if (Ty->isFloatingPointTy())
    return Ty->isHalfTy() ? "_Float16" : "long double";
  uint64_t Bytes = Layout.getTypeAllocSize(Ty).getKnownMinValue();
  if (Ty->isIntegerTy())
    return Bytes > 8 ? "__int128" : formatv("int{0}_t", 8 * Bytes).str();
  if (Ty->isVectorTy())
    return formatv("{0} __attribute__((vector_size({1})))",
                   typeInC(Ty->getScalarType(), Layout), Bytes);
  std::string Fields;
  for (auto [Number, Field] : enumerate(Ty->subtypes()))
    Fields += formatv(
        " {0} field{1}{2};", typeInC(Field, Layout), Number,
        Ty->isArrayTy() ? "[" + utostr(Ty->getArrayNumElements()) + "]" : "");
  return "struct {" + Fields + " }";
}

static void writeArgument(const Argument &Arg, const std::string &Name,
                          ValueCode &Setup, ValueCode &Check) {
  Type *Ty = Arg.getType();
  if (Ty->isIntegerTy() || Ty->isFloatingPointTy()) {
    Setup.line(formatv("{0} = parameter(\"{0}\", {1});", Name,
                       Ty->isIntegerTy() ? "length" : "0.75"));
  } else if (Ty->isPointerTy() && !Arg.hasByValAttr()) {
    Setup.todo("fill what " + Name + " points to");
    Setup.line(Name + " = buffer(length * sizeof(double));");
    Check.line("result_bytes(" + Name + ", length * sizeof(double));");
  } else {
    Setup.todo("set " + Name);
  }
}

std::string lanewise::skeletonForIR(const Function &F) {
  std::string Text, SetupText, CheckText;
  raw_string_ostream OS(Text), SetupOS(SetupText), CheckOS(CheckText);
  ValueCode Setup(SetupOS, /*IsCxx=*/false), Check(CheckOS, /*IsCxx=*/false);
  writeIntroduction(OS, "lanewise_kernel");
  OS << "#include <lanewise_bench.h>\n\n"
        "static long length; // Of every array.\n";
  auto Declare = [&](Type *Ty, const std::string &Name) {
    OS << formatv("static {0} {1};\n", typeInC(Ty, F.getDataLayout()), Name);
    return "__typeof__(" + Name + ")";
  };
  SmallVector<std::string> Names, Types;
  Type *Result = F.getReturnType();
  for (const Argument &Arg : F.args()) {
    if (Arg.hasStructRetAttr()) {
      Result = Arg.getParamStructRetType();
      continue;
    }
    Names.push_back("arg" + utostr(Arg.getArgNo()));
    Types.push_back(
        Declare(Arg.hasByValAttr() ? Arg.getParamByValType() : Arg.getType(),
                Names.back()));
    writeArgument(Arg, Names.back(), Setup, Check);
  }
  if (F.isVarArg())
    Types.emplace_back("...");
  bool Returns = !Result->isVoidTy();
  if (Returns)
    Check.line("result_bytes(&returned, sizeof returned);");
  std::string ResultType = Returns ? Declare(Result, "returned") : "void";
  OS << formatv(
      "\n{0} lanewise_kernel({1}) __asm__({2});\n\n"
      "void setup(void) {{\n  length = parameter(\"n\", 1000);\n{3}}\n\n"
      "void run(void) {{\n  {4}lanewise_kernel({5});\n}\n\n"
      "void check(void) {{\n{6}}\n",
      ResultType, Types.empty() ? "void" : join(Types, ", "),
      stringInC(F.getName()), SetupText, Returns ? "returned = " : "",
      join(Names, ", "), CheckText);
  return Text;
}
