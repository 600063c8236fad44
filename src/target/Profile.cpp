#include "target/Profile.h"
#include "target/JsonText.h"
#include "target/ProfileFile.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace lanewise {

constexpr int FormatVersion = 1;

constexpr Figure Figures[] = {
    {"issue_width", &Profile::IssueWidth},
    {"integer_pipes", &Profile::IntegerPipes},
    {"loads", &Profile::Loads},
    {"vector_loads", &Profile::VectorLoads},
    {"stores", &Profile::Stores},
    {"vector_stores", &Profile::VectorStores},
    {"vector_pipes", &Profile::VectorPipes},
    {"shuffle_pipes", &Profile::ShufflePipes},
    {"multiply_pipes", &Profile::MultiplyPipes},
    {"float_add_pipes", &Profile::FloatAddPipes},
    {"datapath_bits", &Profile::DatapathBits},
    {"cross_lane_slots", &Profile::CrossLaneSlots},
    {"scheduler_entries", &Profile::SchedulerEntries},
    {"load_latency", &Profile::LoadLatency},
    {"vector_latency", &Profile::VectorLatency},
    {"multiply_latency", &Profile::MultiplyLatency},
    {"float_add_latency", &Profile::FloatAddLatency},
    {"fused_latency", &Profile::FusedLatency},
    {"cross_lane_latency", &Profile::CrossLaneLatency},
    {"transfer_latency", &Profile::TransferLatency},
    {"divide_latency", &Profile::DivideLatency},
    {"integer_divide_cycles", &Profile::IntegerDivideCycles},
    {"float_divide_cycles", &Profile::FloatDivideCycles},
    {"masked_store_cycles_per_lane", &Profile::MaskedStoreCyclesPerLane},
    {"gather_cycles_per_lane", &Profile::GatherCyclesPerLane},
    {"scatter_cycles_per_lane", &Profile::ScatterCyclesPerLane},
    {"call_cycles", &Profile::CallCycles},
    {"mispredict_cycles", &Profile::MispredictCycles},
    {"scalar_forward_cycles", &Profile::ScalarForwardCycles},
    {"vector_forward_cycles", &Profile::VectorForwardCycles},
    {"failed_forward_cycles", &Profile::FailedForwardCycles},
    {"first_cache_bytes", &Profile::FirstCacheBytes},
    {"second_cache_bytes", &Profile::SecondCacheBytes},
    {"second_cache_bytes_per_cycle", &Profile::SecondCacheBytesPerCycle},
    {"memory_bytes_per_cycle", &Profile::MemoryBytesPerCycle},
};

constexpr Figure AArch64Figures[] = {
    {"ld2_cycles", &Profile::Ld2Cycles},
    {"ld3_cycles", &Profile::Ld3Cycles},
    {"ld4_cycles", &Profile::Ld4Cycles},
    {"st2_cycles", &Profile::St2Cycles},
    {"st3_cycles", &Profile::St3Cycles},
    {"st4_cycles", &Profile::St4Cycles},
    {"tbl1_cycles", &Profile::Tbl1Cycles},
    {"tbl2_cycles", &Profile::Tbl2Cycles},
    {"tbl3_cycles", &Profile::Tbl3Cycles},
    {"tbl4_cycles", &Profile::Tbl4Cycles},
    {"dot_product_cycles", &Profile::DotProductCycles},
    {"integer_multiply_cycles", &Profile::IntegerMultiplyCycles},
    {"long_multiply_cycles", &Profile::LongMultiplyCycles},
    {"shift_cycles", &Profile::ShiftCycles},
    {"pair_sum_cycles", &Profile::PairSumCycles},
    {"convert_cycles", &Profile::ConvertCycles},
    {"predicate_cycles", &Profile::PredicateCycles},
};

constexpr StringLiteral BuiltInTexts[] = {
#include "Profiles.inc"
};

Expected<Profile> Profile::parse(StringRef Json) {
  Expected<json::Value> Document = parseJson(Json);
  if (!Document)
    return Document.takeError();
  json::Path::Root Root("profile");
  json::ObjectMapper Fields(*Document, Root);
  int Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return Root.getError();
  if (Version != FormatVersion)
    return createStringError("profile version %d; this build reads version %d",
                             Version, FormatVersion);
  Profile Result;
  if (!Fields.map("name", Result.Name) || !Fields.map("cpus", Result.Cpus))
    return Root.getError();
  auto Read = [&](json::ObjectMapper From, ArrayRef<Figure> Wanted) -> Error {
    for (const auto &[Key, Field] : Wanted) {
      if (!From || !From.map(Key, Result.*Field))
        return Root.getError();
      if (Result.*Field <= 0)
        return createStringError("profile figure '" + Key +
                                 "' is not positive");
      // The model divides by some figures, and makes integers of others.
      if (Result.*Field < 0.01 || Result.*Field > 1e9)
        return createStringError("profile figure '" + Key +
                                 "' is not between 0.01 and 1e9");
    }
    return Error::success();
  };
  if (Error Failure = Read(Fields, Figures))
    return Failure;
  if (const json::Value *More = Document->getAsObject()->get("aarch64"))
    if (Error Failure = Read({*More, Root}, AArch64Figures))
      return Failure;
  return Result;
}

ArrayRef<Figure> commonFigures() { return Figures; }

std::string profileText(const Profile &P) {
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream Json(OS, /*IndentSize=*/2);
  auto Write = [&](ArrayRef<Figure> Some) {
    for (const auto &[Key, Field] : Some) {
      Json.attributeBegin(Key);
      Json.rawValueBegin() << format("%.10g", P.*Field);
      Json.rawValueEnd();
      Json.attributeEnd();
    }
  };
  Json.object([&] {
    Json.attribute("version", FormatVersion);
    Json.attribute("name", P.Name);
    Json.attribute("cpus", P.Cpus);
    Write(Figures);
    if (isForAArch64(P))
      Json.attributeObject("aarch64", [&] { Write(AArch64Figures); });
  });
  return Text + '\n';
}

const Profile &Profile::forCpu(StringRef Cpu, StringRef Fallback) {
  static const SmallVector<Profile, 0> BuiltIn = map_to_vector<0>(
      BuiltInTexts, [](StringRef Text) { return cantFail(parse(Text)); });
  for (const Profile &P : BuiltIn)
    if (any_of(P.Cpus, [&](StringRef Name) { return Cpu.starts_with(Name); }))
      return P;
  return *find_if(BuiltIn,
                  [&](const Profile &P) { return P.Name == Fallback; });
}

} // namespace lanewise
