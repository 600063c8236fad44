// A selection: the first of the lowest costs, and its index.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in cheapest{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}select.
#[inline(never)]
#[unsafe(no_mangle)]
fn cheapest(costs: &[f32]) -> (usize, f32) {
    let mut best = (0, f32::INFINITY);
    for (i, &cost) in costs.iter().enumerate() {
        if cost < best.1 {
            best = (i, cost);
        }
    }
    best
}

fn run(n: usize) {
    let costs = array::<f32>(n + 1);
    costs[n / 2] = f32::NAN;
    result(cheapest(costs));
}
