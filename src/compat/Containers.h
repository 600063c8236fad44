// What the containers and ranges of LLVM 22 offer, and those of LLVM 20 lack.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Config/llvm-config.h"
#include <numeric>

#if LLVM_VERSION_MAJOR < 22
namespace llvm {

template <typename Range, typename Sum = detail::ValueOfRange<Range>>
Sum sum_of(Range &&Terms, Sum Start = Sum{0}) {
  return std::accumulate(adl_begin(Terms), adl_end(Terms), Start);
}

#if LLVM_VERSION_MAJOR < 21
/// The general one does not compile for a temporary.
template <typename T, unsigned N, typename Predicate>
auto filter_to_vector(SmallVector<T, N> &&All, Predicate &&Keeps) {
  return filter_to_vector(All, std::forward<Predicate>(Keeps));
}
#endif

} // namespace llvm
#endif

namespace lanewise {

template <typename Set, typename Range> void insertAll(Set &To, Range &&More) {
  To.insert(llvm::adl_begin(More), llvm::adl_end(More));
}

template <typename Set, typename Range> Set setOf(Range &&All) {
  return Set(llvm::adl_begin(All), llvm::adl_end(All));
}

template <typename Map>
typename Map::mapped_type lookupOr(const Map &In, typename Map::key_type Key,
                                   typename Map::mapped_type Otherwise) {
  auto Found = In.find(Key);
  return Found == In.end() ? Otherwise : Found->second;
}

template <typename Action> auto onScopeExit(Action Act) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::scope_exit(std::move(Act));
#else
  return llvm::make_scope_exit(std::move(Act));
#endif
}

template <typename T> const T &takeFront(llvm::ArrayRef<T> &From) {
  return std::exchange(From, From.drop_front()).front();
}

} // namespace lanewise
