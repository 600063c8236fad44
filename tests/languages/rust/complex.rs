// Complex numbers, multiplied as they lie in memory. The model puts that within
// 1% of deinterleaving them, so either may be chosen.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s --check-prefix=CHOSEN < %t.report
// RUN: env LANEWISE_OPTIONS=strict,force=pack %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHOSEN: loop in mix{{$}}
// CHOSEN-NEXT: vectorized with plan {{[^ ]*(pack|interleave)}}.
// CHECK: loop in mix{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}pack.
#[inline(never)]
#[unsafe(no_mangle)]
fn mix(signal: &mut [[f32; 2]], carrier: &[[f32; 2]]) {
    for (z, &[c, d]) in signal.iter_mut().zip(carrier) {
        let [a, b] = *z;
        *z = [a * c - b * d, a * d + b * c];
    }
}

fn run(n: usize) {
    let numbers = || array::<f32>(2 * n).as_chunks_mut().0;
    mix(numbers(), numbers());
}
