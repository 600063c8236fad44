"""What varies besides the loops: flags, CPU features, link-time optimization and attributes."""

from __future__ import annotations

from random import Random

from campaign import Settings
from compiling import Configuration
from kernel import Kernel
from targets import Target, llvm_major

# The odds of each flag, or of one flag of a group.
Odds = dict[tuple[str, ...], float]
USUAL_FLAGS: Odds = {("-g",): 0.2, ("-fno-unroll-loops",): 0.25, ("-fno-strict-aliasing",): 0.25}
UNUSUAL_FLAGS: Odds = {
    ("-ffreestanding", "-fno-builtin"): 0.2,
    ("-fno-delete-null-pointer-checks",): 0.25,
    ("-fwrapv", "-fno-strict-overflow"): 0.15,
    ("-fPIC", "-fno-pic"): 0.25,
    ("-fstack-protector-strong", "-fstack-clash-protection", "-fno-omit-frame-pointer"): 0.15,
    # Lanewise leaves most functions to LLVM under these.
    ("-Os", "-Oz", "-O1", "-mno-implicit-float"): 0.04,
    ("-ffp-exception-behavior=maytrap", "-ffp-exception-behavior=strict"): 0.03,
}
X86_FLAGS: Odds = {
    ("-masm=intel",): 0.2,
    ("-fno-integrated-as",): 0.25,
    tuple(f"-mprefer-vector-width={bits}" for bits in (128, 256, 512)): 0.2,
    ("-mno-red-zone", "-mcmodel=large", "-fcf-protection", "-mstackrealign", "-mno-gather"): 0.15,
}
AARCH64_FLAGS: Odds = {("-mstrict-align", "-mbranch-protection=standard", "-ffixed-x18"): 0.15}
LTO_ODDS = 0.15
# A forced plan takes every count, and leaves none to a twin or to unswitched rows.
BY_COST_ODDS = 0.35
# Only code that will not be run may use the intrinsics of instructions that the host lacks.
COMPILE_ONLY_ODDS = 0.4

ATTRIBUTES = [
    *("no_builtin", 'no_builtin("memcpy", "memmove", "memset")', "hot", "cold", "minsize"),
    *(f"min_vector_width({bits})" for bits in (128, 256, 512)),
    *("flatten", "noinline"),
]
# Before LLVM 21, the back end may clear a zmm register with an instruction that does not exist.
NEWER_ATTRIBUTES = ['zero_call_used_regs("used")']
X86_MORE_FEATURES = ["ssse3", "sse4.1", "avx", "avx2", "avx2,fma,bmi2", "avx512f", "avx512bw"]
X86_FEWER_FEATURES = ["no-avx512vl", "no-avx512bw", "no-avx2", "no-avx", "no-ssse3", "arch=x86-64"]
X86_TUNINGS = ["tune=znver3", "tune=skylake", "prefer-vector-width=128", "prefer-vector-width=512"]
AARCH64_MORE_FEATURES = ["+dotprod", "+i8mm", "+sve", "+sve2"]


def _some_flags(rng: Random, odds: Odds) -> list[str]:
    return [rng.choice(group) for group in odds if rng.random() < odds[group]]


def some_configuration(rng: Random, settings: Settings, number: int) -> Configuration:
    """The first is always plain, so that the shortest run tests vector code."""
    is_varied = settings.varies and number > 0
    target = settings.targets[number % len(settings.targets)]
    if is_varied and settings.subsets and rng.random() < 0.35:
        target = rng.choice(settings.subsets)
    flags = [rng.choice(["-O2", "-O3"]), *_some_flags(rng, USUAL_FLAGS)]
    lto, is_run = settings.lto, target.has_usual_abi
    if is_varied:
        flags += _some_flags(rng, UNUSUAL_FLAGS)
        flags += _some_flags(rng, AARCH64_FLAGS if target.is_aarch64 else X86_FLAGS)
    # The sanitizer instruments each file as it is compiled, and checks only what is run.
    if is_varied and not settings.sanitizes:
        lto = lto or (rng.choice(["full", "thin"]) if rng.random() < LTO_ODDS else None)
        is_run &= not (target.needs_retargeting and rng.random() < COMPILE_ONLY_ODDS)
    random_plans = f"random:{rng.randrange(10**9)}"
    chooses_by_cost = rng.random() < BY_COST_ODDS
    return Configuration(
        target=target,
        flags=(*flags, *settings.flags),
        plugin=settings.plugin,
        force=settings.force or (None if chooses_by_cost else random_plans),
        input_seed=rng.randrange(10**9),
        checks_generator=settings.plugin is None,
        is_sanitized=settings.sanitizes,
        lto=lto,
        is_run=is_run,
    )


def vary_function(rng: Random, k: Kernel, setup: Configuration) -> None:
    """Gives some kernels attributes, and some a caller that they are inlined into."""
    k.is_inlined = rng.random() < 0.1
    if rng.random() < (0.8 if k.is_inlined else 0.1):
        k.attributes.append(rng.choice(ATTRIBUTES + NEWER_ATTRIBUTES * (llvm_major() >= 21)))
    if rng.random() < (0.8 if k.is_inlined else 0.1):
        k.attributes.append(f'target("{rng.choice(_function_targets(k, setup))}")')


def _function_targets(k: Kernel, setup: Configuration) -> list[str]:
    if setup.target.is_aarch64:
        return AARCH64_MORE_FEATURES

    def can_be_tested(features: str) -> bool:
        needed = Target(features, tuple(f"-m{feature}" for feature in features.split(",")))
        return setup.target.needs_retargeting or not setup.is_run or not needed.needs_retargeting

    # Nothing can be inlined into a function that has fewer features.
    inlines = k.is_inlined or k.mentions("always_inline") or "flatten" in k.attributes
    fewer = [] if inlines else X86_FEWER_FEATURES
    return [*filter(can_be_tested, X86_MORE_FEATURES), *fewer, *X86_TUNINGS]
