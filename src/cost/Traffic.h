// What a loop inside a nest fetches into each cache. Data is reused across the
// trips of the outermost loop whose one trip still fits in the cache.
#pragma once

#include "cost/Trace.h"

namespace lanewise {

/// Bytes for each trip of \p L, whose own instructions are \p Body, that miss
/// a cache of \p CacheBytes.
double bytesFetched(const llvm::Loop &L,
                    llvm::ArrayRef<const llvm::Instruction *> Body,
                    const Trace &T, double CacheBytes);

} // namespace lanewise
