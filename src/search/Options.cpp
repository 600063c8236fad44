#include "search/Options.h"
#include "feedback/PlanFile.h"
#include "target/JsonText.h"
#include "target/Levels.h"
#include "target/Profile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace lanewise {

static Error parseForce(Options &Opts, StringRef Value) {
  Opts.Force = std::nullopt;
  Opts.RandomSeed = std::nullopt;
  if (Value.consume_front_insensitive("random:")) {
    if (!to_integer(Value, Opts.RandomSeed.emplace(), 10))
      return createStringError("the seed '" + Value + "' is not a number");
    return Error::success();
  }
  return PlanPattern::parse(Value).moveInto(Opts.Force);
}

static std::string *pathNamed(Options &Opts, StringRef Key) {
  return StringSwitch<std::string *>(Key)
      .Case("plans", &Opts.PlansPath)
      .Case("profile", &Opts.ProfilePath)
      .Case("probe", &Opts.ProbePath)
      .Case("counts", &Opts.CountsPath)
      .Case("survey", &Opts.SurveyPath)
      .Default(nullptr);
}

static Error parseOne(Options &Opts, StringRef Item) {
  auto [Written, Value] = Item.split('=');
  std::string Key = Written.lower(), Word = Value.lower();
  if (Key == "force")
    return parseForce(Opts, Value);
  if (std::string *Path = pathNamed(Opts, Key)) {
    if (Value.empty())
      return createStringError("'" + Item + "' should be " + Key + "=FILE");
    *Path = Value;
  } else if (Key == "disable" && Word == "all") {
    Opts.DisableAll = true;
  } else if (Key == "disable") {
    if (Word == "stock")
      return createStringError(
          "'stock' cannot be disabled: it is what remains");
    return checkWord(Opts.Disabled.emplace_back(Word));
  } else if (Key == "dispatch") {
    Opts.Dispatch = Level::named(Item.contains('=') ? Value : "x86-64-v4");
    if (!Opts.Dispatch)
      return createStringError("unknown level '" + Value +
                               "'; the levels are x86-64-v3, x86-64-v4 and "
                               "dotprod");
  } else if (Item.equals_insensitive("dispatch-fast-math")) {
    Opts.DispatchFastMath = true;
  } else if (Key == "budget") {
    if (!to_integer(Value, Opts.Steps, 10))
      return createStringError("the budget '" + Value + "' is not a number");
  } else if (Key == "bisect") {
    if (Value.find_first_not_of("01") != StringRef::npos)
      return createStringError("'" + Item +
                               "' should have only the digits 0 and 1");
    Opts.Bisect = Value;
  } else if (Key == "pointer-intrinsic") {
    auto [Name, Argument] = Value.rsplit(':');
    unsigned Index = 0;
    if (Name.empty() || !to_integer(Argument, Index, 10))
      return createStringError("'" + Item +
                               "' should be pointer-intrinsic=NAME:ARGUMENT");
    Opts.Identities.add(Name, Index);
  } else if (Item.equals_insensitive("explain=json")) {
    Opts.Explain = ReportFormat::Json;
  } else if (Key == "explain" && (Word == "text" || Word == "plans")) {
    Opts.Explain = Word == "text" ? ReportFormat::Text : ReportFormat::Plans;
    Opts.Advises |= Word == "text";
  } else if (Item.equals_insensitive("advise")) {
    Opts.Advises = true;
  } else if (Item.equals_insensitive("dump=bounds")) {
    Opts.DumpBounds = true;
  } else if (Item.equals_insensitive("dump=plans")) {
    Opts.DumpPlans = true;
  } else if (Item.equals_insensitive("price-all")) {
    Opts.PriceAll = true;
  } else if (Item.equals_insensitive("no-read-ahead")) {
    Opts.NoReadAhead = true;
  } else if (Item.equals_insensitive("strict")) {
    Opts.Strict = true;
  } else if (Item.equals_insensitive("count-bodies")) {
    Opts.CountBodies = true;
  } else if (Item.equals_insensitive("portable-ir")) {
    Opts.PortableIr = true;
  } else {
    return createStringError(
        "unknown option '" + Item +
        "'; the options are force=PLAN, force=random:SEED, disable=WORD, "
        "disable=all, dispatch[=LEVEL], dispatch-fast-math, budget=STEPS, "
        "bisect=BITS, "
        "pointer-intrinsic=NAME:ARGUMENT, explain=text|plans|json, advise, "
        "dump=plans|bounds, price-all, plans=FILE, profile=FILE, "
        "no-read-ahead, strict, count-bodies and portable-ir");
  }
  return Error::success();
}

Expected<SmallVector<std::string>> Options::split(StringRef Text) {
  SmallVector<std::string> Items(1);
  bool IsQuoted = false;
  while (!Text.empty()) {
    if (IsQuoted && Text.consume_front("\"\"")) {
      Items.back() += '"';
    } else if (Text.consume_front("\"")) {
      IsQuoted = !IsQuoted;
    } else {
      if (!IsQuoted && StringRef(", \t\r\n").contains(Text.front()))
        Items.emplace_back();
      else
        Items.back() += Text.front();
      Text = Text.drop_front();
    }
  }
  if (IsQuoted)
    return createStringError("a quote is left open in '" + Items.back() + "'");
  erase(Items, "");
  return Items;
}

std::string Options::item(StringRef Key, StringRef Value) {
  return (Key + "=\"" + join(llvm::split(Value, '"'), "\"\"") + "\"").str();
}

template <typename T>
static Error load(StringRef Path, Expected<T> (*Read)(StringRef),
                  std::shared_ptr<const T> &Into) {
  if (Path.empty())
    return Error::success();
  Expected<T> Contents = Read(Path);
  if (!Contents)
    return Contents.takeError();
  Into = std::make_shared<T>(std::move(*Contents));
  return Error::success();
}

Expected<Options> Options::parse(StringRef Text) {
  Options Opts;
  Expected<SmallVector<std::string>> Items = split(Text);
  if (!Items)
    return Items.takeError();
  for (StringRef Item : *Items)
    if (Error Failure = parseOne(Opts, Item))
      return Failure;
  if (Error Failure = load(Opts.PlansPath, parseSettings<PlanFile>, Opts.Plans))
    return Failure;
  if (Error Failure = load(Opts.ProfilePath, parseSettings<Profile>, Opts.Cpu))
    return Failure;
  if (Error Failure = load(Opts.CountsPath, readCounts, Opts.Counts))
    return Failure;
  return Opts;
}

Expected<Options> Options::fromEnvironment() {
  Expected<Options> Opts =
      parse(sys::Process::GetEnv("LANEWISE_OPTIONS").value_or(""));
  if (!Opts)
    return createStringError("LANEWISE_OPTIONS: " + toString(Opts.takeError()));
  return Opts;
}

} // namespace lanewise
