// Splits a command line of rustc as rustc does, and changes it.
#pragma once

#include "Subcommands.h"
#include "llvm/TargetParser/Triple.h"
#include <string>
#include <vector>

namespace lanewise {

class RustcLine {
public:
  /// \p Args follow rustc's name. Argument files are read.
  static llvm::Expected<RustcLine> read(llvm::ArrayRef<std::string> Args);

  llvm::Triple target() const;
  bool isOptimized() const;
  bool turnsVectorizingOff() const;
  /// Whether rustc leaves its back end, with the vectorizers, to the linker.
  bool defersToLinker() const;
  bool makesStaticLibrary() const;
  bool asksForVersion() const;
  bool namesEdition() const { return last("edition"); }

  void deferToLinker();
  /// After the options that are there, which it so overrides.
  void add(const llvm::Twine &Word);
  const std::vector<std::string> &words() const { return Words; }

private:
  /// With its long name, such as "codegen" for -C.
  struct Option {
    std::string Name, Value;
    bool AwaitsValue = false;
  };

  void parse(llvm::StringRef Word);
  const Option *last(llvm::StringRef Name) const;
  /// The last -C option with the key \p Key.
  const Option *lastCodegen(llvm::StringRef Key) const;

  std::vector<std::string> Words;
  std::vector<Option> Options;
  /// Whether there is a "--", and how many words come before any.
  bool HasEnded = false;
  size_t End = 0;
};

} // namespace lanewise
