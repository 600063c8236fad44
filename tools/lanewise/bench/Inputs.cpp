#include "bench/Inputs.h"
#include "bench/Containers.h"
#include "bench/Spelling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanewise;

namespace {

/// A length, as it was written and in C.
using Formula = std::pair<std::string, std::string>;

/// A parameter, with what the flags say of it.
struct Actual : Parameter {
  const Setting *Given = nullptr;
  /// An array is as long as the largest of these. A container has only one.
  std::vector<Formula> Sizes;
  /// How many rows of that length a vector of vectors has.
  Formula Height;
  std::optional<std::pair<double, double>> Range;

  bool isRandom() const {
    return Given && Given->From == Setting::Flag::Random;
  }
  bool isInteger() const { return !IsArray && !Type->IsFloat; }
  bool mayBeLength() const { return isInteger() && Type->Bits >= 32; }
  /// In the driver's loops over the calls.
  std::string inC() const {
    return "arg_" + Name + (isRandom() ? "[call]" : "");
  }
  double byDefault() const {
    if (Type->IsFloat)
      return 0.75;
    return mayBeLength() ? 1000 : std::min(3U, Type->Bits);
  }
};

class Generator {
public:
  explicit Generator(Signature Called) : Of(std::move(Called)) {
    for (const Parameter &P : Of.Parameters)
      Args.push_back({P});
    addContainerLength();
  }

  Error applySetting(const Setting &S);
  Error applyArrayFlags(const ArrayFlags &Arrays);
  Error fillInDefaults();
  GeneratedInputs finish();

private:
  Expected<Actual *> find(StringRef Name, bool IsArray);
  void addContainerLength();
  Expected<Formula> parseFormula(StringRef Text);
  Error applySize(Actual &Array, StringRef Text);
  void chooseSize(Actual &Array) const;
  /// Without the scalar that only gives containers their length.
  ArrayRef<Actual> passed() const {
    return ArrayRef(Args).take_front(Of.Parameters.size());
  }
  ContainerCode codeFor(const Actual &Arg) const {
    return {Arg, Arg.Sizes[0].second, Arg.Height.second, Result.Calls == 1};
  }
  void writeDeclarations(raw_ostream &OS) const;
  void writeSetup(raw_ostream &OS);
  void writeArraySetup(const Actual &Arg, raw_ostream &OS);
  void writeRun(raw_ostream &OS) const;
  void writeCheck(raw_ostream &OS);

  Signature Of;
  std::vector<Actual> Args;
  /// The scalar that is the length of containers by default.
  std::string LengthName = "n";
  GeneratedInputs Result;
};

} // namespace

/// Containers are `n` long, and the function need not have such a parameter.
void Generator::addContainerLength() {
  if (none_of(Args, [](const Actual &Arg) {
        return Arg.isContainer() && Arg.HeldBy != Holder::FixedSpan;
      }))
    return;
  auto Known = std::ranges::find(Args, LengthName, &Actual::Name);
  while (Known != Args.end() && !Known->mayBeLength())
    Known = std::ranges::find(Args, LengthName += '_', &Actual::Name);
  if (Known == Args.end())
    Args.push_back({{LengthName, cantFail(NumberType::named("i64"))}});
}

Expected<Actual *> Generator::find(StringRef Name, bool IsArray) {
  SmallVector<StringRef> Known;
  for (Actual &Arg : Args) {
    if (Arg.IsArray != IsArray)
      continue;
    if (Arg.Name == Name)
      return &Arg;
    Known.push_back(Arg.Name);
  }
  return createStringError(formatv("the function has no {0} '{1}'; it has {2}",
                                   IsArray ? "array" : "scalar", Name,
                                   Known.empty() ? "none" : join(Known, ", ")));
}

Error Generator::applySetting(const Setting &S) {
  Expected<Actual *> Arg = find(S.Name, /*IsArray=*/false);
  if (!Arg)
    return Arg.takeError();
  for (double Number : S.Numbers)
    if (!(*Arg)->Type->holds(Number))
      return createStringError(
          formatv("'{0}' has the type {1}, and cannot be {2}", S.Name,
                  (*Arg)->Type->Name, spellNumber(Number)));
  (*Arg)->Given = &S;
  if (S.From == Setting::Flag::Random) {
    // Too many for a branch predictor to learn, unless that would take long.
    constexpr double Elements = 1 << 22, Fewest = 256, Most = 1 << 15;
    auto Calls = static_cast<uint64_t>(std::clamp(
        Elements / std::max(1.0, *max_element(S.Numbers)), Fewest, Most));
    Result.Calls = Result.Calls == 1 ? Calls : std::min(Result.Calls, Calls);
  }
  return Error::success();
}

/// Only what has been checked here goes into the driver.
Expected<Formula> Generator::parseFormula(StringRef Text) {
  std::string InC;
  bool WantsOperand = true;
  unsigned Open = 0;
  StringRef Rest = Text;
  for (; !Rest.empty(); Rest = Rest.ltrim()) {
    StringRef Word =
        Rest.take_while([](char C) { return isAlnum(C) || C == '_'; });
    int64_t Number = 0;
    if (WantsOperand && to_integer(Word, Number, 10)) {
      InC += itostr(Number) + "L";
    } else if (WantsOperand && isIdentifier(Word)) {
      Expected<Actual *> Scalar = find(Word, /*IsArray=*/false);
      if (!Scalar)
        return Scalar.takeError();
      InC += "(long)" + (*Scalar)->inC();
    } else if (WantsOperand
                   ? Rest[0] == '('
                   : StringRef(Open ? "+-*/)" : "+-*/").contains(Rest[0])) {
      Word = Rest.take_front();
      Open += (Word == "(") - (Word == ")");
      InC += Word;
    } else {
      break;
    }
    WantsOperand = StringRef("+-*/(").contains(Word[0]);
    Rest = Rest.drop_front(Word.size());
  }
  if (!Rest.empty() || WantsOperand || Open)
    return createStringError(
        "expected whole numbers and scalars with + - * / and parentheses");
  return Formula{Text.str(), InC};
}

Error Generator::applySize(Actual &Array, StringRef Text) {
  if (Array.HeldBy == Holder::FixedSpan)
    return createStringError("the span's type fixes its length");
  if (Array.HeldBy == Holder::Rows) {
    auto [Rows, Columns] = Text.split(',');
    if (Error Failure = parseFormula(Rows.trim()).moveInto(Array.Height))
      return Failure;
    Text = Text.contains(',') ? Columns.trim() : Text;
  }
  Array.Sizes.resize(1);
  return parseFormula(Text).moveInto(Array.Sizes[0]);
}

static Error applyRange(Actual &Array, StringRef Text) {
  auto [Low, High] = Text.split("..");
  std::optional<double> First = parseNumber(Low),
                        Last = Text.contains("..") ? parseNumber(High) : First;
  if (!First || !Last || *Last < *First)
    return createStringError("expected a number, or LOW..HIGH");
  if (Array.Type && (!Array.Type->holds(*First) || !Array.Type->holds(*Last)))
    return createStringError("those do not fit the type " + Array.Type->Name);
  Array.Range = {*First, *Last};
  return Error::success();
}

Error Generator::applyArrayFlags(const ArrayFlags &Arrays) {
  auto ApplyEach =
      [&](StringRef Flag, ArrayRef<std::string> Items,
          function_ref<Error(Actual &, StringRef)> Apply) -> Error {
    for (StringRef Item : Items) {
      auto [Name, Text] = Item.split('=');
      Expected<Actual *> Array = find(Name.trim(), /*IsArray=*/true);
      if (Error Failure =
              Array ? Apply(**Array, Text.trim()) : Array.takeError())
        return createStringError(Flag + " " + Item + ": " +
                                 toString(std::move(Failure)));
    }
    return Error::success();
  };
  if (Error Failure = ApplyEach(
          "--type", Arrays.Types, [](Actual &Array, StringRef Name) -> Error {
            if (Array.isContainer())
              return createStringError("a container's type is its own");
            Array.Width = 1;
            return NumberType::named(Name).moveInto(Array.Type);
          }))
    return Failure;
  if (Error Failure = ApplyEach("--values", Arrays.Values, applyRange))
    return Failure;
  return ApplyEach("--size", Arrays.Sizes, [&](Actual &Array, StringRef Text) {
    return applySize(Array, Text);
  });
}

void Generator::chooseSize(Actual &Array) const {
  if (Array.HeldBy == Holder::FixedSpan) {
    Array.Sizes = {{utostr(Array.Extent), utostr(Array.Extent)}};
    return;
  }
  for (const Actual &Scalar : Args)
    if (Array.isContainer() ? Scalar.Name == LengthName : Scalar.mayBeLength())
      Array.Sizes.emplace_back(Scalar.Name, "(long)" + Scalar.inC());
  if (Array.Sizes.empty())
    Array.Sizes = {{"1024", "1024"}};
  if (Array.HeldBy == Holder::Rows)
    Array.Height = Array.Sizes[0];
}

Error Generator::fillInDefaults() {
  for (Actual &Array : Args) {
    if (!Array.IsArray)
      continue;
    if (!Array.Type)
      return createStringError(formatv(
          "cannot tell what '{0}' points to; add --type {0}=f32 or the like",
          Array.Name));
    // Small and positive integers neither overflow nor divide by zero.
    if (!Array.Range && Array.Type->IsFloat)
      Array.Range = {-1, 1};
    else if (!Array.Range)
      Array.Range = Array.Type->Bits == 1 ? std::pair(0, 1) : std::pair(1, 100);
    if (Array.Sizes.empty())
      chooseSize(Array);
  }
  return Error::success();
}

void Generator::writeDeclarations(raw_ostream &OS) const {
  auto TypeOf = [&](const Actual &Arg) {
    return Arg.isContainer() ? codeFor(Arg).type()
                             : Arg.Type->InC.str() + (Arg.IsArray ? " *" : "");
  };
  bool ReturnsVector = isVector(Of.ResultHeldBy);
  StringRef Returned = "void";
  if (Of.Result)
    Returned = ReturnsVector ? "struct vector" : Of.Result->InC;
  OS << "#include <lanewise_bench.h>\n";
  if (ReturnsVector || any_of(Args, std::mem_fn(&Actual::isContainer)))
    OS << "#include <lanewise_containers.h>\n";
  OS << formatv("\n{0} lanewise_kernel({1}) __asm__({2});\n\n"
                "enum {{ CALLS = {3} };\n",
                Returned,
                Args.empty() ? "void" : join(map_range(passed(), TypeOf), ", "),
                stringInC(Of.Symbol), Result.Calls);
  for (const Actual &Arg : Args) {
    OS << formatv("static {0} {1}arg_{2};\n", Arg.Type->InC,
                  Arg.IsArray || Arg.isRandom() ? "*" : "", Arg.Name);
    if (Arg.IsArray)
      OS << formatv("static long size_{0};\n", Arg.Name);
    if (Arg.isContainer())
      codeFor(Arg).writeDeclarations(OS);
  }
  if (Of.Result)
    OS << formatv("static {0} *returned;\n", Returned);
}

static constexpr const char *ForEachCall =
    "  for (long call = 0; call < CALLS; call++)\n  ";

/// Raises \p Variable to the most that \p Length is in any call.
static void writeMaximum(const std::string &Variable, const Formula &Length,
                         raw_ostream &OS) {
  OS << ForEachCall
     << formatv("  if ({0} < {1})\n      {0} = {1};\n", Variable,
                Length.second);
}

void Generator::writeArraySetup(const Actual &Arg, raw_ostream &OS) {
  OS << '\n';
  for (const Formula &Size : Arg.Sizes)
    writeMaximum("size_" + Arg.Name, Size, OS);
  if (Arg.HeldBy == Holder::Rows) {
    writeMaximum("height_" + Arg.Name, Arg.Height, OS);
    OS << formatv("  size_{0} *= height_{0};\n", Arg.Name);
  }
  if (Arg.Width > 1)
    OS << formatv("  size_{0} *= {1};\n", Arg.Name, Arg.Width);
  auto [Low, High] = *Arg.Range;
  OS << formatv("  arg_{0} = buffer(size_{0} * sizeof *arg_{0});\n"
                "  for (long i = 0; i < size_{0}; i++)\n    arg_{0}[i] = ",
                Arg.Name)
     << (Arg.Type->IsFloat
             ? formatv("uniform({0}, {1});\n", spellNumber(Low),
                       spellNumber(High))
                   .str()
             : formatv("{0} + (int64_t)uniform(0, {1});\n", spellNumber(Low),
                       spellNumber(High - Low + 1))
                   .str());
  unsigned More = Arg.isContainer() ? codeFor(Arg).writeSetup(OS) : 0;
  Result.Buffers.insert(Result.Buffers.end(), 1 + More, Arg.Name);
}

void Generator::writeSetup(raw_ostream &OS) {
  OS << "\nvoid setup(void) {\n";
  // A negative double cannot be made an unsigned integer in one step.
  auto Cast = [](const Actual &Arg) {
    return Arg.Type->IsFloat ? "" : "(int64_t)";
  };
  for (const Actual &Arg : Args) {
    if (Arg.IsArray)
      continue;
    if (Arg.isRandom()) {
      OS << formatv("  arg_{0} = buffer(CALLS * sizeof *arg_{0});\n", Arg.Name)
         << ForEachCall;
      Result.Buffers.push_back(Arg.Name);
    }
    OS << formatv("  {0} = {1}parameter(\"{2}\", {3});\n", Arg.inC(), Cast(Arg),
                  Arg.Name, spellNumber(Arg.byDefault()));
  }
  for (const Actual &Arg : Args)
    if (Arg.IsArray)
      writeArraySetup(Arg, OS);
  if (Of.Result) {
    OS << "  returned = buffer(CALLS * sizeof *returned);\n";
    Result.Buffers.emplace_back("returned");
  }
  OS << "}\n";
}

void Generator::writeRun(raw_ostream &OS) const {
  auto Pass = [&](const Actual &Arg) {
    return Arg.isContainer() ? codeFor(Arg).argument() : Arg.inC();
  };
  std::string Call =
      "lanewise_kernel(" + join(map_range(passed(), Pass), ", ") + ");\n";
  OS << "\nvoid run(void) {\n  for (long call = 0; call < CALLS; call++) {\n   "
        " ";
  if (isVector(Of.ResultHeldBy))
    OS << vectorRelease("returned", Of.ResultHeldBy) << "\n    *returned = ";
  else if (Of.Result)
    OS << "returned[call] = ";
  OS << Call << "  }\n}\n";
}

void Generator::writeCheck(raw_ostream &OS) {
  OS << "\nvoid check(void) {\n";
  auto Report = [&](const NumberType &Type, const std::string &Array,
                    const std::string &Size) {
    if (Type.IsFloat)
      OS << formatv("  result_{0}({1}, {2});\n", Type.Name, Array, Size);
    else
      OS << formatv("  result_bytes({0}, {1} * sizeof *{0});\n", Array, Size);
  };
  for (const Actual &Arg : Args)
    if (Arg.IsArray && !(Arg.IsConsumed && isVector(Arg.HeldBy))) {
      if (isVector(Arg.HeldBy))
        OS << "  " << vectorReport("vector_" + Arg.Name, Arg.HeldBy, *Arg.Type)
           << '\n';
      else
        Report(*Arg.Type, Arg.inC(), "size_" + Arg.Name);
      Result.Results.push_back("'" + Arg.Name + "'");
    }
  if (Of.Result) {
    if (isVector(Of.ResultHeldBy))
      OS << "  " << vectorReport("returned", Of.ResultHeldBy, *Of.Result)
         << '\n';
    else
      Report(*Of.Result, "returned", "CALLS");
    Result.Results.emplace_back("the returned values");
  }
  OS << "}\n";
}

GeneratedInputs Generator::finish() {
  raw_string_ostream OS(Result.Driver);
  writeDeclarations(OS);
  writeSetup(OS);
  writeRun(OS);
  writeCheck(OS);
  for (const Actual &Arg : Args) {
    GeneratedInputs::Input &In = Result.Inputs.emplace_back(
        GeneratedInputs::Input{Arg.Name, Arg.Type->Name.str()});
    if (!Arg.IsArray) {
      In.Values = Arg.Given ? Arg.Given->List : spellNumber(Arg.byDefault());
      continue;
    }
    if (Arg.Width > 1)
      In.Type += formatv("[{0}]", Arg.Width);
    In.Values =
        spellNumber(Arg.Range->first) + ".." + spellNumber(Arg.Range->second);
    In.Size = join(make_first_range(Arg.Sizes), ", ");
    if (Arg.Sizes.size() > 1)
      In.Size = "max(" + In.Size + ")";
    if (Arg.HeldBy == Holder::Rows)
      In.Size = Arg.Height.first + "," + In.Size;
  }
  return std::move(Result);
}

Expected<GeneratedInputs> lanewise::generateInputs(Signature Of,
                                                   ArrayRef<Setting> Settings,
                                                   const ArrayFlags &Arrays) {
  Generator Writer(std::move(Of));
  for (const Setting &S : Settings)
    if (S.From != Setting::Flag::Define)
      if (Error Failure = Writer.applySetting(S))
        return Failure;
  if (Error Failure = Writer.applyArrayFlags(Arrays))
    return Failure;
  if (Error Failure = Writer.fillInDefaults())
    return Failure;
  return Writer.finish();
}
