// These are left to LLVM: other architectures, big-endian AArch64, and SVE of a
// length that is only bounded, or longer than any plan.
//
// DEFINE: %{compile} = %clang -O2 -ffreestanding -S %s
// DEFINE: %{same} = sh -c '"$@" -o %t.stock && "$@" -fpass-plugin=%plugin -Rpass-missed=lanewise -o %t.ours' -- %{compile}
// DEFINE: %{check} = 2>&1 | FileCheck %s && diff %t.stock %t.ours
// RUN: %{same} --target=riscv64-linux-gnu -march=rv64gcv %{check}
// RUN: %{same} --target=powerpc64le-linux-gnu %{check}
// RUN: %{same} --target=armv7a-linux-gnueabihf -mfpu=neon %{check}
// RUN: %{same} --target=i686-linux-gnu -mavx2 %{check}
// RUN: %{same} --target=aarch64_be-linux-gnu %{check}
// RUN: %{same} --target=aarch64-linux-gnu -march=armv8-a+nosimd %{check}
// RUN: %{same} --target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=256+ %{check}
// RUN: %{same} --target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=1024 %{check}

// CHECK: remark: left to LLVM: {{.*}}target
void running_total(int *values, long n) {
  for (long i = 1; i < n; i++)
    values[i] += values[i - 1];
}
