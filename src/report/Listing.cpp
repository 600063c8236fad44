#include "report/Listing.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include <map>

using namespace llvm;

namespace lanewise {

constexpr uint64_t MostSourceMegabytes = 16;
/// What is shown around the first line of a loop.
constexpr int64_t LinesBefore = 6, LinesAfter = 24;

std::string cardId(size_t Index) { return formatv("loop-{0}", Index + 1); }

/// Lines end where clang ends them.
static Expected<std::vector<std::string>> readLines(StringRef Path) {
  sys::fs::file_status Status;
  if (std::error_code Code = sys::fs::status(Path, Status))
    return errorCodeToError(Code);
  if (!sys::fs::is_regular_file(Status))
    return createStringError("it is not a regular file");
  if (Status.getSize() > MostSourceMegabytes << 20)
    return createStringError(
        formatv("it has over {0} MB", MostSourceMegabytes));
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return errorCodeToError(File.getError());

  StringRef Left = (*File)->getBuffer();
  Left.consume_front("\xEF\xBB\xBF"); // A byte order mark.
  std::vector<std::string> Lines;
  while (!Left.empty()) {
    Lines.emplace_back(Left.take_front(Left.find_first_of("\r\n")));
    Left = Left.drop_front(Lines.back().size());
    Left.consume_front("\r");
    Left.consume_front("\n");
  }
  return Lines;
}

namespace {

/// The indices of a file's cards, by line.
using CardsByLine = std::map<int64_t, SmallVector<size_t, 1>>;

class Lister {
public:
  Lister(Html &Page, ArrayRef<Card> Cards) : Page(Page), Cards(Cards) {}

  void writeFile(StringRef Path, const CardsByLine &Marks);
  void writeCards(ArrayRef<size_t> Indices);

private:
  void writeStretch(int64_t First, int64_t End, ArrayRef<size_t> Beside,
                    bool IsLast);
  void writeLine(int64_t Number, bool IsMarked);

  Html &Page;
  ArrayRef<Card> Cards;
  std::vector<std::string> Lines;
};

} // namespace

void Lister::writeCards(ArrayRef<size_t> Indices) {
  for (size_t Index : Indices)
    Page.element(
        "div", {{"class", "card " + Cards[Index].Tone}, {"id", cardId(Index)}},
        Cards[Index].Write);
}

void Lister::writeLine(int64_t Number, bool IsMarked) {
  Page.element("div",
               {{"class", IsMarked ? "line marked" : "line"},
                {"data-number", std::to_string(Number)}},
               [&] { Page.text(Lines[Number - 1]); });
}

/// The lines from one marked line to the next, without those far from both.
void Lister::writeStretch(int64_t First, int64_t End, ArrayRef<size_t> Beside,
                          bool IsLast) {
  int64_t GapStart = First + (Beside.empty() ? 0 : LinesAfter);
  int64_t GapEnd = End - (IsLast ? 0 : LinesBefore);
  bool HasGap = GapEnd - GapStart > LinesBefore;
  Page.element("div", {{"class", "stretch"}}, [&] {
    Page.element("div", {{"class", "lines"}}, [&] {
      for (int64_t Number : seq(First, End))
        if (!HasGap || Number < GapStart || Number >= GapEnd)
          writeLine(Number, Number == First && !Beside.empty());
        else if (Number == GapStart)
          Page.leaf("div", counted(GapEnd - GapStart, "line") + " left out",
                    "line gap");
    });
    Page.element("div", [&] { writeCards(Beside); });
  });
}

void Lister::writeFile(StringRef Path, const CardsByLine &Marks) {
  Page.leaf("h2", Cards[Marks.begin()->second.front()].Place->shownPath());
  std::string Problem;
  if (Error Failure = readLines(Path).moveInto(Lines))
    Problem = toString(std::move(Failure));
  else if (Marks.rbegin()->first > std::ssize(Lines))
    Problem = "it is shorter than when the report was made";
  if (!Problem.empty()) {
    Page.leaf("p", "The source is not shown: " + Problem + ".", "faint");
    for (ArrayRef<size_t> Indices : make_second_range(Marks))
      writeCards(Indices);
    return;
  }

  int64_t First = 1;
  ArrayRef<size_t> Beside;
  for (const auto &[Line, Indices] : Marks) {
    writeStretch(First, Line, Beside, /*IsLast=*/false);
    First = Line;
    Beside = Indices;
  }
  writeStretch(First, std::ssize(Lines) + 1, Beside, /*IsLast=*/true);
}

void writeListing(Html &Page, ArrayRef<Card> Cards) {
  std::map<std::string, CardsByLine> OfFile;
  SmallVector<size_t> Unplaced;
  for (auto [Index, Each] : enumerate(Cards))
    if (Each.Place && Each.Place->Line > 0)
      OfFile[Each.Place->path()][Each.Place->Line].push_back(Index);
    else
      Unplaced.push_back(Index);

  Lister Writer(Page, Cards);
  for (const auto &[Path, Marks] : OfFile)
    Writer.writeFile(Path, Marks);
  if (!Unplaced.empty()) {
    Page.leaf("h2", "Without a source position");
    Writer.writeCards(Unplaced);
  }
}

} // namespace lanewise
