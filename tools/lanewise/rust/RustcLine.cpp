#include "rust/RustcLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace lanewise;

/// What \p Arg stands for. An argument file has one word on each line, and no
/// quoting.
static Expected<std::vector<std::string>> expand(StringRef Arg) {
  if (!Arg.consume_front("@"))
    return std::vector{Arg.str()};
  auto File = MemoryBuffer::getFile(Arg);
  if (!File)
    return createFileError(Arg, File.getError());
  std::vector<std::string> Words;
  for (StringRef Rest = (*File)->getBuffer(); !Rest.empty();) {
    auto [Word, Next] = Rest.split('\n');
    Word.consume_back("\r");
    Words.push_back(Word.str());
    Rest = Next;
  }
  return Words;
}

static std::string nameOf(char Letter) {
  switch (Letter) {
  case 'C':
    return "codegen";
  case 'V':
    return "version";
  case 'v':
    return "verbose";
  default:
    return {Letter};
  }
}

static bool takesValue(StringRef Name) {
  return !is_contained({"g", "h", "O", "help", "test", "verbose", "version"},
                       Name);
}

void RustcLine::parse(StringRef Word) {
  if (!Options.empty() && Options.back().AwaitsValue) {
    Options.back() = {Options.back().Name, Word.str()};
  } else if (Word == "--") {
    HasEnded = true;
  } else if (Word.consume_front("--")) {
    auto [Name, Value] = Word.split('=');
    Options.push_back(
        {Name.str(), Value.str(), takesValue(Name) && !Word.contains('=')});
  } else if (Word.consume_front("-")) {
    // Letters may share a word, up to the first that takes a value.
    while (!Word.empty()) {
      Option &Next = Options.emplace_back(Option{nameOf(Word.front())});
      Word = Word.drop_front();
      if (takesValue(Next.Name)) {
        Next.AwaitsValue = Word.empty();
        Next.Value = std::exchange(Word, "");
      }
    }
  }
}

Expected<RustcLine> RustcLine::read(ArrayRef<std::string> Args) {
  RustcLine Line;
  for (StringRef Arg : Args) {
    Expected<std::vector<std::string>> Words = expand(Arg);
    if (!Words)
      return Words.takeError();
    for (StringRef Word : *Words)
      if (!Line.HasEnded)
        Line.parse(Word);
    // A file may hold more than a command line can, but a pipe is now empty.
    if (Arg.starts_with('@') && sys::fs::is_regular_file(Arg.drop_front()))
      *Words = {Arg.str()};
    append_range(Line.Words, *Words);
    if (!Line.HasEnded)
      Line.End = Line.Words.size();
  }
  return Line;
}

void RustcLine::add(const Twine &Word) {
  Words.insert(Words.begin() + End++, Word.str());
}

const RustcLine::Option *RustcLine::last(StringRef Name) const {
  for (const Option &Each : reverse(Options))
    if (Each.Name == Name)
      return &Each;
  return nullptr;
}

const RustcLine::Option *RustcLine::lastCodegen(StringRef Key) const {
  for (const Option &Each : reverse(Options))
    if (Each.Name == "codegen" &&
        join(split(StringRef(Each.Value).split('=').first, '_'), "-") == Key)
      return &Each;
  return nullptr;
}

static StringRef settingOf(StringRef KeyAndSetting) {
  return KeyAndSetting.split('=').second;
}

static bool isNo(StringRef Setting) {
  return is_contained({"n", "no", "off", "false"}, Setting);
}

Triple RustcLine::target() const {
  const Option *Given = last("target");
  return Triple(Given ? Given->Value : sys::getProcessTriple());
}

bool RustcLine::isOptimized() const {
  const Option *Flag = last("O"), *Level = lastCodegen("opt-level");
  if (!Level || (Flag && Flag > Level))
    return Flag;
  return is_contained({"2", "3"}, settingOf(Level->Value));
}

bool RustcLine::turnsVectorizingOff() const {
  return lastCodegen("no-vectorize-loops");
}

bool RustcLine::defersToLinker() const {
  const Option *Given = lastCodegen("linker-plugin-lto");
  return Given && !isNo(settingOf(Given->Value));
}

bool RustcLine::makesStaticLibrary() const {
  return any_of(Options, [](const Option &Each) {
    return Each.Name == "crate-type" &&
           is_contained(split(Each.Value, ','), "staticlib");
  });
}

bool RustcLine::asksForVersion() const {
  return last("version") && last("verbose");
}

void RustcLine::deferToLinker() {
  // With a fat LTO of its own, rustc would run the vectorizers first.
  if (const Option *LTO = lastCodegen("lto");
      LTO && !isNo(settingOf(LTO->Value)))
    add("-Clto=thin");
  add("-Clinker-plugin-lto");
}
