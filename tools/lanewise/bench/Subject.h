// The function under test and its driver, as one unoptimized module. Every
// candidate is compiled from that, so the source is parsed only once.
#pragma once

#include "ScratchDirectory.h"
#include "bench/Inputs.h"

namespace lanewise {

struct SubjectRequest {
  std::string Path, Function, DriverPath, CPU;
  /// Whether to make inputs even if the file has a driver of its own.
  bool Generates = false;
  std::vector<std::string> Flags, Rivals;
  std::vector<Setting> Settings;
  ArrayFlags Arrays;
};

struct Subject {
  /// Files of bitcode. In a rival's, the driver calls that function instead.
  std::string Bitcode;
  std::vector<std::string> RivalBitcodes;
  /// Nothing with the user's driver.
  std::optional<GeneratedInputs> Generated;
  /// Whether the code's own flags let floats round differently.
  bool HasLooseFloats = false;
  /// Compiles bitcode, but lacks the files.
  std::vector<std::string> LinkLine;

  static llvm::Expected<Subject> prepare(const SubjectRequest &Asked,
                                         llvm::ArrayRef<std::string> Macros,
                                         ScratchDirectory &Scratch);
};

/// The driver for generated inputs, or else a skeleton of one.
llvm::Expected<std::string> draftDriver(const SubjectRequest &Asked,
                                        llvm::ArrayRef<std::string> Macros);

} // namespace lanewise
