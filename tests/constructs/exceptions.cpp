// An exception leaves memory, variables and destructors as scalar code does.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 -std=c++20 && %compare-cxx
// RUN: %force(random:1) -march=x86-64-v3 -std=c++20 && %check && %compare-cxx
// RUN: %force(random:2) -march=x86-64-v2 -std=c++20 && %compare-cxx
#include "trial.h"

struct Bad {
  long At;
};
struct Note {
  int *Data;
  long Count;
  // CHECK-DAG: cpp:[[@LINE+2]]:{{.*}} with plan
  ~Note() {
    for (long I = 0; I < Count; ++I)
      Data[I] ^= 5;
  }
};

KERNEL void convert(int *__restrict Out, const int *In, long N) {
  Note Unwinds{Out, N};
  // CHECK-DAG: cpp:[[@LINE+1]]:{{.*}} with plan exit.
  for (long I = 0; I < N; ++I) {
    if (In[I] == 7)
      throw Bad{I};
    Out[I] = In[I] / 4;
  }
}

KERNEL void check(int Value) {
  if (Value % 8 == 0)
    throw Bad{Value};
}

KERNEL unsigned sumUntilCaught(int *__restrict Out, const int *In, long N) {
  unsigned Sum = 0;
  try {
    for (long I = 0; I < N; ++I) {
      if (__builtin_expect(In[I] % 32 == 0, 0))
        check(In[I] / 32);
      Sum += In[I];
    }
  } catch (const Bad &) {
    // CHECK-DAG: cpp:[[@LINE+1]]:{{.*}} with plan
    for (long I = 0; I < N; ++I)
      Out[I] = In[I] ^ Sum;
  }
  return Sum;
}

void trial(long N) {
  int *Out = ARRAY(int, N), *In = ARRAY(int, N);
  if (N % 3)
    In[N * 2 / 3] = 7;
  try {
    convert(Out, In, N);
  } catch (const Bad &Error) {
    RESULT(+Error.At);
  }
  RESULT(sumUntilCaught(ARRAY(int, N), In, N));
}
