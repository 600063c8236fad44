//! Four plain loops over a log of readings. Each prints its result and its best time.
use std::hint::black_box;
use std::time::Instant;

#[inline(never)]
fn coldest(readings: &[f32]) -> usize {
    let mut best = (0, f32::INFINITY);
    for (i, &reading) in readings.iter().enumerate() {
        if reading < best.1 {
            best = (i, reading);
        }
    }
    best.0
}

#[inline(never)]
fn first_alarm(readings: &[f32], limit: f32) -> Option<usize> {
    readings.iter().position(|&reading| reading > limit)
}

#[inline(never)]
fn total(counts: &[i32]) -> Option<i32> {
    counts.iter().try_fold(0i32, |sum, &n| sum.checked_add(n))
}

#[inline(never)]
fn accumulate(totals: &mut [i32], counts: &[i32]) -> i32 {
    let mut sum = 0i32;
    for (total, &n) in totals.iter_mut().zip(counts) {
        sum = sum.wrapping_add(n);
        *total = sum;
    }
    sum
}

fn report<T: std::fmt::Debug>(name: &str, mut kernel: impl FnMut() -> T) {
    let batch = |_| {
        let start = Instant::now();
        for _ in 0..20 {
            black_box(kernel());
        }
        start.elapsed() / 20
    };
    let best = (0..200).map(batch).min().unwrap();
    println!("{name} {:?} {} ns", kernel(), best.as_nanos());
}

fn main() {
    let mut state = 1u32;
    let mut draw = |_| {
        state = state.wrapping_mul(1664525).wrapping_add(1013904223);
        (state >> 18) as i32
    };
    let counts: Vec<i32> = (0..black_box(4000)).map(&mut draw).collect();
    let mut readings: Vec<f32> = counts.iter().map(|&n| n as f32 / 400.0).collect();
    readings[3900] = 99.0;
    let mut totals = vec![0; counts.len()];

    report("coldest", || coldest(black_box(&readings)));
    report("first_alarm", || first_alarm(black_box(&readings), 50.0));
    report("total", || total(black_box(&counts)));
    report("accumulate", || accumulate(&mut totals, black_box(&counts)));
}
