"""Finds the prices in the plugin's reports that are unknown, or cannot be true."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# No code does more iterations in a cycle than a register has bytes, and scalar code does two.
MOST_VECTOR_ITERATIONS = 64
MOST_SCALAR_ITERATIONS = 2
# Over scalar code.
MOST_SPEEDUP = 128
MOST_SLOWDOWN = 8
# Below this many cycles for scalar code, set-up explains any ratio.
LONG_CYCLES = 200


@dataclass(frozen=True)
class Price:
    where: str
    plan: str
    count: int
    # At that count; None if the trace gave up.
    cycles: float | None
    scalar_cycles: float | None
    is_vector: bool
    is_loop: bool

    @property
    def is_absurd(self) -> bool:
        if self.cycles is None:
            return False
        most = MOST_VECTOR_ITERATIONS if self.is_vector else MOST_SCALAR_ITERATIONS
        if self.is_loop and self.cycles * most < self.count:
            return True
        if not self.scalar_cycles or self.scalar_cycles < LONG_CYCLES:
            return False
        return not 1 / MOST_SPEEDUP < self.cycles / self.scalar_cycles < MOST_SLOWDOWN


def prices_of(region: dict[str, Any], file: str) -> Iterator[Price]:
    cycles = {each["plan"]: each["longest_cycles"] for each in region["candidates"]}
    for each in region["candidates"]:
        yield Price(
            f"{region['kind']} in {region['function']}, {file}",
            each["plan"],
            max(region["counts"], default=0),
            each["longest_cycles"],
            cycles.get("scalar"),
            each["vector"],
            region["kind"] in ("loop", "loop nest"),
        )


def prices_in(report: Path, file: str) -> list[Price]:
    regions = json.loads(report.read_text())["regions"]
    return [price for region in regions for price in prices_of(region, file)]
