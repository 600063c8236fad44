// LLVM's writeToOutput and TempFile do not serve: they replace links and
// devices, and take a % anywhere in the path for a random digit.
#include "OutputFile.h"
#include "compat/Containers.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

using namespace llvm;
using namespace lanewise;
namespace fs = sys::fs;
using std::filesystem::path;

namespace {

/// What is at the end of a path's symbolic links. It need not exist.
struct Destination {
  path Path;
  fs::file_status Status;
  /// If the path stands for one of ours.
  std::optional<int> Descriptor;

  static ErrorOr<Destination> of(StringRef Given);
  bool isStream() const { return Descriptor || fs::is_other(Status); }
};

} // namespace

static std::optional<int> descriptorNamedBy(const path &Link) {
  int Number = 0;
  if (to_integer(Link.filename().native(), Number, 10) &&
      fs::equivalent(Link.parent_path().native(), "/proc/self/fd"))
    return Number;
  return std::nullopt;
}

ErrorOr<Destination> Destination::of(StringRef Given) {
  if (Given == "-")
    return Destination{.Descriptor = STDOUT_FILENO};
  Destination To{.Path = Given.str()};
  // This also finds links that go round in a circle.
  std::error_code Failure = fs::status(Given, To.Status);
  if (Failure &&
      (Failure != std::errc::no_such_file_or_directory || Given.empty()))
    return Failure;
  if (fs::is_directory(To.Status))
    return std::errc::is_a_directory;
  while (fs::is_symlink_file(To.Path.native())) {
    if ((To.Descriptor = descriptorNamedBy(To.Path)))
      return To;
    To.Path =
        To.Path.parent_path() / std::filesystem::read_symlink(To.Path, Failure);
    if (Failure)
      return Failure;
  }
  // The link to another process's pipe does not hold a path.
  if (To.isStream())
    To.Path = Given.str();
  if (fs::exists(To.Status))
    if ((Failure = fs::access(Given, fs::AccessMode::Write)))
      return Failure;
  return To;
}

static std::error_code writeAndClose(int Descriptor, StringRef Contents) {
  if (Descriptor < 0)
    return errnoAsErrorCode();
  raw_fd_ostream OS(Descriptor, /*shouldClose=*/true);
  OS << Contents;
  OS.flush();
  // The stream itself never closes the standard descriptors.
  if (Descriptor > STDERR_FILENO)
    OS.close();
  std::error_code Failure = OS.error();
  OS.clear_error();
  return Failure;
}

static std::error_code writeStream(const Destination &To, StringRef Contents) {
  outs().flush();
  // Opening a descriptor's file again would lose its place in it.
  return writeAndClose(To.Descriptor
                           ? dup(*To.Descriptor)
                           : open(To.Path.c_str(), O_WRONLY | O_CLOEXEC),
                       Contents);
}

/// Writes a new file beside \p To, which takes its place unless \p IsTrial.
static std::error_code replace(const Destination &To, StringRef Contents,
                               bool IsTrial) {
  SmallString<32> Name;
  fs::createUniquePath(".lanewise-%%%%%%%%%%%%", Name, /*MakeAbsolute=*/false);
  std::string Draft = To.Path.parent_path() / Name.c_str();
  bool Exists = fs::exists(To.Status);
  int Descriptor = -1;
  if (std::error_code Failure = fs::openFileForWrite(
          Draft, Descriptor, fs::CD_CreateNew, fs::OF_None,
          Exists ? fs::owner_write : fs::all_read | fs::all_write))
    return Failure;
  sys::RemoveFileOnSignal(Draft);
  auto Discard = onScopeExit([&] {
    std::ignore = fs::remove(Draft);
    sys::DontRemoveFileOnSignal(Draft);
  });
  if (Exists) {
    // Only root may give a file away, and not every file system has modes.
    std::ignore = fchown(Descriptor, -1, To.Status.getGroup());
    std::ignore = fchown(Descriptor, To.Status.getUser(), -1);
    std::ignore = fs::setPermissions(Descriptor, To.Status.permissions());
  }
  std::error_code Failure = writeAndClose(Descriptor, Contents);
  return Failure || IsTrial ? Failure : fs::rename(Draft, To.Path.native());
}

static Error cannotWrite(StringRef Path, std::error_code Failure) {
  return Failure ? createStringError("cannot write '" + Path +
                                     "': " + Failure.message())
                 : Error::success();
}

bool lanewise::isStream(StringRef Path) {
  ErrorOr<Destination> To = Destination::of(Path);
  return To && To->isStream();
}

Error lanewise::checkWritable(StringRef Path) {
  ErrorOr<Destination> To = Destination::of(Path);
  // A pipe's reader would take a trial for the whole output.
  return cannotWrite(Path, !To || To->isStream()
                               ? To.getError()
                               : replace(*To, "", /*IsTrial=*/true));
}

Error lanewise::writeFile(StringRef Path, StringRef Contents) {
  ErrorOr<Destination> To = Destination::of(Path);
  if (!To)
    return cannotWrite(Path, To.getError());
  return cannotWrite(Path, To->isStream()
                               ? writeStream(*To, Contents)
                               : replace(*To, Contents, /*IsTrial=*/false));
}
