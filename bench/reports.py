"""Runs `lanewise bench`, and reads its JSON report."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import BENCH


@dataclass(frozen=True)
class Candidate:
    name: str
    kind: str
    cycles: float
    noise: float
    predicted: float | None

    def has(self, *words: str) -> bool:
        return set(words) <= set(self.name.partition("@")[0].split("."))


@dataclass(frozen=True)
class Point:
    parameters: dict[str, Any]
    gigahertz: float
    chosen: list[str]
    # Fastest first.
    candidates: list[Candidate]

    def __getitem__(self, name: str) -> Candidate:
        return next(candidate for candidate in self.candidates if candidate.name == name)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--build", type=Path, default=BENCH.parent / "build", help="Lanewise's build directory"
    )
    parser.add_argument(
        "--reports", type=Path, required=True, help="for the JSON reports; those there are reused"
    )
    return parser


def point_of(fields: dict[str, Any]) -> Point:
    failures = [each["detail"] for each in fields["candidates"] if each["status"] != "ok"]
    if failures or "error" in fields:
        sys.exit(f"a measurement failed: {fields.get('error') or failures[0]}")
    candidates = [
        Candidate(c["name"], c["kind"], c["measured_cycles"], c["noise"], c["predicted_cycles"])
        for c in fields["candidates"]
    ]
    chosen = [region["chosen"] for region in fields["regions"] if region["entries"]]
    return Point(fields["parameters"], fields["gigahertz"], chosen, candidates)


def bench(args: argparse.Namespace, name: str, source: Path, *options: str) -> list[Point]:
    """The points of the report of that name, which is measured unless it exists."""
    report = args.reports / f"{name}.json"
    if not report.exists():
        args.reports.mkdir(parents=True, exist_ok=True)
        print(f"measuring {name}", file=sys.stderr)
        tool = args.build / "bin" / "lanewise"
        command = [tool, "bench", source, "--format", "json", "-o", report, *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if not report.exists():
            sys.exit(done.stderr.rstrip())
    return [point_of(fields) for fields in json.loads(report.read_text())["points"]]
