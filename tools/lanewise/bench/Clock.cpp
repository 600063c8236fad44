#include "bench/Clock.h"
#include <chrono>
#include <cstdint>

using namespace lanewise;

// Of a register, since some cores fold the add of a constant away.
#ifdef __x86_64__
#define ADD(TO) "add %[step], %[" #TO "];"
#define REPEAT(ADDS) "1: .rept %c[copies];" ADDS ".endr; dec %[left]; jnz 1b"
#else
#define ADD(TO) "add %[" #TO "], %[" #TO "], %[step];"
#define REPEAT(ADDS)                                                           \
  "1: .rept %c[copies];" ADDS ".endr; subs %[left], %[left], 1; b.ne 1b"
#endif

static constexpr uint64_t Trips = 1000, AddsInTrip = 120;

double lanewise::now() {
  return std::chrono::duration<double, std::nano>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

double lanewise::timeCycle() {
  uint64_t A = 0, Left = Trips;
  double Start = now();
  asm volatile(REPEAT(ADD(a))
               : [a] "+&r"(A), [left] "+&r"(Left)
               : [step] "r"(Trips), [copies] "i"(AddsInTrip)
               : "cc");
  return (now() - Start) / (Trips * AddsInTrip);
}

double lanewise::timeIndependentAdd() {
  uint64_t A = 0, B = 0, C = 0, D = 0, E = 0, F = 0, Left = 4 * Trips;
  double Start = now();
  asm volatile(REPEAT(ADD(a) ADD(b) ADD(c) ADD(d) ADD(e) ADD(f))
               : [a] "+&r"(A), [b] "+&r"(B), [c] "+&r"(C), [d] "+&r"(D),
                 [e] "+&r"(E), [f] "+&r"(F), [left] "+&r"(Left)
               : [step] "r"(Trips), [copies] "i"(AddsInTrip / 6)
               : "cc");
  return (now() - Start) / (4 * Trips * AddsInTrip);
}
