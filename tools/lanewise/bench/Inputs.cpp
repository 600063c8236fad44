#include "bench/Inputs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanewise;

namespace {

/// A parameter, with what the flags say of it.
struct Actual : Parameter {
  const Setting *Given = nullptr;
  /// An array is as long as the largest of these, as they were written and in
  /// C.
  std::vector<std::pair<std::string, std::string>> Sizes;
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
  }

  Error applySetting(const Setting &S);
  Error applyArrayFlags(const ArrayFlags &Arrays);
  Error fillInDefaults();
  GeneratedInputs finish();

private:
  Expected<Actual *> find(StringRef Name, bool IsArray);
  Error applySize(Actual &Array, StringRef Text);
  void writeDeclarations(raw_ostream &OS) const;
  void writeSetup(raw_ostream &OS);
  void writeRunAndCheck(raw_ostream &OS);

  Signature Of;
  std::vector<Actual> Args;
  GeneratedInputs Result;
};

} // namespace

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
Error Generator::applySize(Actual &Array, StringRef Text) {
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
  Array.Sizes = {{Text.str(), InC}};
  return Error::success();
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
  if (Error Failure =
          ApplyEach("--type", Arrays.Types, [](Actual &Array, StringRef Name) {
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
    if (!Array.Sizes.empty())
      continue;
    for (const Actual &Scalar : Args)
      if (Scalar.mayBeLength())
        Array.Sizes.emplace_back(Scalar.Name, "(long)" + Scalar.inC());
    if (Array.Sizes.empty())
      Array.Sizes = {{"1024", "1024"}};
  }
  return Error::success();
}

static std::string stringInC(StringRef Text) {
  std::string Literal;
  raw_string_ostream OS(Literal);
  OS << '"';
  OS.write_escaped(Text) << '"';
  return Literal;
}

void Generator::writeDeclarations(raw_ostream &OS) const {
  auto TypeOf = [](const Actual &Arg) {
    return Arg.Type->InC.str() + (Arg.IsArray ? " *" : "");
  };
  OS << formatv("#include <lanewise_bench.h>\n\n"
                "{0} lanewise_kernel({1}) __asm__({2});\n\n"
                "enum {{ CALLS = {3} };\n",
                Of.Result ? Of.Result->InC.str() : "void",
                Args.empty() ? "void" : join(map_range(Args, TypeOf), ", "),
                stringInC(Of.Symbol), Result.Calls);
  for (const Actual &Arg : Args) {
    OS << formatv("static {0} {1}arg_{2};\n", Arg.Type->InC,
                  Arg.IsArray || Arg.isRandom() ? "*" : "", Arg.Name);
    if (Arg.IsArray)
      OS << formatv("static long size_{0};\n", Arg.Name);
  }
  if (Of.Result)
    OS << formatv("static {0} *returned;\n", Of.Result->InC);
}

static constexpr const char *ForEachCall =
    "  for (long call = 0; call < CALLS; call++)\n  ";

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
  for (const Actual &Arg : Args) {
    if (!Arg.IsArray)
      continue;
    OS << '\n';
    for (StringRef Size : make_second_range(Arg.Sizes))
      OS << ForEachCall
         << formatv("  if (size_{0} < {1})\n      size_{0} = {1};\n", Arg.Name,
                    Size);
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
    Result.Buffers.push_back(Arg.Name);
  }
  if (Of.Result) {
    OS << "  returned = buffer(CALLS * sizeof *returned);\n";
    Result.Buffers.emplace_back("returned");
  }
  OS << "}\n";
}

void Generator::writeRunAndCheck(raw_ostream &OS) {
  OS << "\nvoid run(void) {\n"
     << ForEachCall
     << formatv(
            "  {0}lanewise_kernel({1});\n}\n\nvoid check(void) {{\n",
            Of.Result ? "returned[call] = " : "",
            join(map_range(Args, [](const Actual &Arg) { return Arg.inC(); }),
                 ", "));
  auto Report = [&](const NumberType &Type, const std::string &Array,
                    const std::string &Size) {
    if (Type.IsFloat)
      OS << formatv("  result_{0}({1}, {2});\n", Type.Name, Array, Size);
    else
      OS << formatv("  result_bytes({0}, {1} * sizeof *{0});\n", Array, Size);
  };
  for (const Actual &Arg : Args)
    if (Arg.IsArray) {
      Report(*Arg.Type, Arg.inC(), "size_" + Arg.Name);
      Result.Results.push_back("'" + Arg.Name + "'");
    }
  if (Of.Result) {
    Report(*Of.Result, "returned", "CALLS");
    Result.Results.emplace_back("the returned values");
  }
  OS << "}\n";
}

GeneratedInputs Generator::finish() {
  raw_string_ostream OS(Result.Driver);
  writeDeclarations(OS);
  writeSetup(OS);
  writeRunAndCheck(OS);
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
