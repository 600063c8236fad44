#include "target/Profile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

static json::Object validProfile() {
  auto File = MemoryBuffer::getFile(LANEWISE_PROFILES "/zen3.json");
  return *cantFail(json::parse((*File)->getBuffer())).getAsObject();
}

static Expected<Profile> parse(json::Object Fields) {
  return Profile::parse(formatv("{0}", json::Value(std::move(Fields))).str());
}

static testing::AssertionResult failsWith(Expected<Profile> Parsed,
                                          StringRef Text) {
  std::string Message = toString(Parsed.takeError());
  return testing::AssertionResult(StringRef(Message).contains(Text))
         << "the error is '" << Message << "'";
}

TEST(Profile, ReadsEachFigureIntoItsField) {
  json::Object Fields = validProfile();
  Fields["issue_width"] = 11;
  Fields["memory_bytes_per_cycle"] = 0.25;
  Profile Parsed = cantFail(parse(Fields));
  EXPECT_EQ(Parsed.Name, "zen3");
  EXPECT_EQ(Parsed.IssueWidth, 11);
  EXPECT_EQ(Parsed.MemoryBytesPerCycle, 0.25);
}

// This also catches a key in the file that the parser ignores.
TEST(Profile, NamesAMissingField) {
  for (const auto &[Key, Value] : validProfile()) {
    json::Object Fields = validProfile();
    Fields.erase(Key);
    EXPECT_TRUE(failsWith(parse(Fields), Key)) << Key.str();
  }
}

TEST(Profile, RejectsFiguresThatAreNotPositiveNumbers) {
  for (const json::Value &Bad : json::Array{0, -1, "six", nullptr}) {
    json::Object Fields = validProfile();
    Fields["issue_width"] = Bad;
    EXPECT_TRUE(failsWith(parse(Fields), "issue_width"));
  }
}

TEST(Profile, RejectsOtherDocuments) {
  EXPECT_TRUE(failsWith(Profile::parse(R"({"version": 99})"), "version 99"));
  EXPECT_TRUE(failsWith(Profile::parse("[]"), "expected object"));
  EXPECT_TRUE(failsWith(Profile::parse(""), "the file is empty"));
}

TEST(Profile, FindsACpusFamilyOrFallsBack) {
  EXPECT_EQ(Profile::forCpu("znver3", "x86-64").Name, "zen3");
  EXPECT_EQ(Profile::forCpu("znver4", "x86-64").Name, "zen4");
  EXPECT_EQ(Profile::forCpu("znver5", "x86-64").Name, "zen5");
  for (const char *Fallback : {"x86-64", "x86-64-v4", "aarch64"})
    EXPECT_EQ(Profile::forCpu("unheard-of", Fallback).Name, Fallback);
}
