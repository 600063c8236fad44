#!/usr/bin/env python3
"""Compares random loops, optimized with Lanewise, against unoptimized code."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from building import InvalidProgramError, StepError, Workspace
from campaign import Campaign, Settings
from self_test import self_test
from shapes import SHAPES
from targets import CLANG, TARGETS

DEFAULT_SECONDS = 60
REQUIRED_TOOLS = (CLANG, "opt-22", "llc-22", "ld.lld-22")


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
    add("--jobs", type=positive, default=1)
    add("--shape", action="append", choices=SHAPES, metavar="NAME", help="repeatable")
    add("--target", action="append", choices=TARGETS, help="repeatable")
    add("--force", metavar="PLAN", help="plan words to force, in place of random plans")
    add("--self-test", action="store_true", help="check that planted bugs are caught")
    reproducers = Path(tempfile.gettempdir()) / "lanewise-fuzz"
    add("--reproducers", type=Path, default=reproducers, metavar="DIR", help="default %(default)s")
    arguments = parser.parse_args()
    if arguments.plugin and not arguments.plugin.is_file():
        parser.error(f"no such plugin: {arguments.plugin}")
    if arguments.force and not arguments.plugin:
        parser.error("--force needs --plugin")
    if missing := [tool for tool in REQUIRED_TOOLS if not shutil.which(tool)]:
        parser.error(f"not installed: {', '.join(missing)}")
    if not all(TARGETS[name].is_available for name in arguments.target or []):
        parser.error("aarch64 needs qemu-user and gcc-aarch64-linux-gnu")
    return arguments


def fuzz(arguments: argparse.Namespace, settings: Settings, workspace: Workspace) -> bool:
    seconds = arguments.seconds or (None if arguments.loops else DEFAULT_SECONDS)
    started = time.monotonic()
    tally = Campaign(settings, workspace).run(arguments.jobs, seconds, arguments.loops)
    targets = ", ".join(target.name for target in settings.targets)
    print(f"seed {settings.seed}, {time.monotonic() - started:.0f} s, targets {targets}\n{tally}")
    if settings.plugin and tally.vector_bodies == 0:
        print("FAILED: no vector body of ours ran, so the plugin went untested")
        return False
    return tally.our_failures == 0


def main() -> int:
    arguments = parse_arguments()
    targets = [TARGETS[name] for name in arguments.target or TARGETS]
    settings = Settings(
        plugin=arguments.plugin and arguments.plugin.resolve(),
        seed=arguments.seed,
        targets=[target for target in targets if target.is_available],
        shapes=arguments.shape or list(SHAPES),
        force=arguments.force,
        reproducers=arguments.reproducers.resolve(),
    )
    with tempfile.TemporaryDirectory(prefix="fuzz-") as scratch:
        workspace = Workspace(Path(scratch))
        if not arguments.self_test:
            return 0 if fuzz(arguments, settings, workspace) else 1
        try:
            return 0 if self_test(settings, workspace) else 1
        except (StepError, InvalidProgramError) as error:
            print(f"FAILED: {error}")
            return 1


if __name__ == "__main__":
    sys.exit(main())
