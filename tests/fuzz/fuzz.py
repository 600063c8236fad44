#!/usr/bin/env python3
"""Compares random loops and programs, optimized with Lanewise, against unoptimized code."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from batches import KernelCampaign
from building import Workspace
from campaign import Settings
from compiling import InvalidProgramError, StepError
from csmith import CSMITH_HEADERS, CsmithCampaign
from every_plan import EveryPlanCampaign
from self_test import csmith_self_test, self_test
from shapes import SHAPES
from targets import CLANG, LLC, LLD, LLVM_LINK, SUBSETS, TARGETS

DEFAULT_SECONDS = 60
REQUIRED_TOOLS = (CLANG, LLC, LLVM_LINK, LLD, "as")
ALL_TARGETS = TARGETS | SUBSETS


def positive(text: str) -> int:
    if (number := int(text)) <= 0:
        raise argparse.ArgumentTypeError("must be positive")
    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"shapes: {', '.join(SHAPES)}")
    add = parser.add_argument
    add("--plugin", type=Path, help="without it, checks the generator and stock clang")
    add("--seed", type=int, default=1)
    add("--seconds", type=positive, help=f"start no batch after this (default {DEFAULT_SECONDS})")
    add("--loops", type=positive, metavar="N", help="stop after N kernels instead")
    add("--every-plan", type=positive, metavar="K", help="force each legal plan of K kernels")
    add("--csmith", type=positive, metavar="M", help="test M programs from Csmith")
    add("--jobs", type=positive, default=1)
    add("--shape", action="append", choices=SHAPES, metavar="NAME", help="repeatable")
    add("--target", action="append", choices=ALL_TARGETS, help="repeatable")
    add("--flag", action="append", default=[], help="for every batch, as in --flag=-masm=intel")
    add("--lto", choices=["full", "thin"], help="for every batch")
    add("--plain", action="store_true", help="draw no unusual flags, features, LTO or attributes")
    add("--force", metavar="PLAN", help="plan words to force, in place of random plans")
    add("--sanitize", action="store_true", help="check each byte that loops access under ASan")
    add("--self-test", action="store_true", help="check that planted bugs are caught")
    reproducers = Path(tempfile.gettempdir()) / "lanewise-fuzz"
    add("--reproducers", type=Path, default=reproducers, metavar="DIR", help="default %(default)s")
    arguments = parser.parse_args()
    if arguments.plugin and not arguments.plugin.is_file():
        parser.error(f"no such plugin: {arguments.plugin}")
    if (arguments.force or arguments.every_plan) and not arguments.plugin:
        parser.error("--force and --every-plan need --plugin")
    if arguments.lto and arguments.sanitize:
        parser.error("--sanitize cannot check what the linker vectorizes")
    if missing := [tool for tool in REQUIRED_TOOLS if not shutil.which(tool)]:
        parser.error(f"not installed: {', '.join(missing)}")
    # A missing library would pass for a bug in stock clang.
    openmp = [CLANG, "-fopenmp", "-shared", "-xc", os.devnull, "-o", os.devnull]
    if subprocess.run(openmp, capture_output=True, check=False).returncode:
        parser.error("not installed: the OpenMP library of that clang, such as libomp-22-dev")
    if arguments.csmith and not (shutil.which("csmith") and CSMITH_HEADERS.is_dir()):
        parser.error("--csmith needs the packages csmith and libcsmith-dev")
    if not all(ALL_TARGETS[name].is_available for name in arguments.target or []):
        parser.error("aarch64 needs qemu-user and gcc-aarch64-linux-gnu")
    return arguments


def fuzz(arguments: argparse.Namespace, settings: Settings, workspace: Workspace) -> bool:
    jobs, seconds, loops = arguments.jobs, arguments.seconds, arguments.loops
    passed = True
    if loops or not (arguments.csmith or arguments.every_plan):
        limit = seconds or (None if loops else DEFAULT_SECONDS)
        passed &= KernelCampaign(settings, workspace).run(jobs, limit, loops)
    if arguments.every_plan:
        passed &= EveryPlanCampaign(settings, workspace).run(jobs, seconds, arguments.every_plan)
    if arguments.csmith:
        passed &= CsmithCampaign(settings, workspace.root).run(jobs, seconds, arguments.csmith)
    return passed


def main() -> int:
    arguments = parse_arguments()
    targets = [ALL_TARGETS[name] for name in arguments.target or TARGETS]
    subsets = [] if arguments.target else SUBSETS.values()
    settings = Settings(
        plugin=arguments.plugin and arguments.plugin.resolve(),
        seed=arguments.seed,
        targets=[target for target in targets if target.is_available],
        shapes=arguments.shape or list(SHAPES),
        force=arguments.force,
        reproducers=arguments.reproducers.resolve(),
        sanitizes=arguments.sanitize,
        varies=not (arguments.plain or arguments.self_test),
        subsets=[subset for subset in subsets if subset.is_available],
        flags=arguments.flag,
        lto=arguments.lto,
    )
    with tempfile.TemporaryDirectory(prefix="fuzz-") as scratch:
        workspace = Workspace(Path(scratch))
        if not arguments.self_test:
            return 0 if fuzz(arguments, settings, workspace) else 1
        try:
            if arguments.csmith:
                return 0 if csmith_self_test(settings, workspace, arguments.csmith) else 1
            return 0 if self_test(settings, workspace) else 1
        except (StepError, InvalidProgramError) as error:
            print(f"FAILED: {error}")
            return 1


if __name__ == "__main__":
    sys.exit(main())
