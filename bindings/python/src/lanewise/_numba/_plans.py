"""Has Lanewise plan a module, and picks out the plans that are a reason to use its code."""

from dataclasses import dataclass
from typing import Any

from lanewise import _tool
from lanewise._numba import _modules, _settings


@dataclass(frozen=True)
class Vectorized:
    bitcode: bytes
    plans: tuple[str, ...]
    options: str


def vectorize(scalar: bytes) -> Vectorized:
    options = _settings.options()
    bitcode, regions = _tool.optimize(scalar, ".bc", options)
    if _searches_across_rows(regions):
        options += " disable=outer"
        bitcode, regions = _tool.optimize(scalar, ".bc", options)
    return Vectorized(bitcode, tuple(each["chosen"] for each in regions if _gains(each)), options)


def _gains(region: Any) -> bool:
    return (
        region["chosen"] not in ("scalar", "stock")
        and region["kind"] in ("loop", "loop nest")
        and not _modules.is_wrapper(region["function"])
    )


def _searches_across_rows(regions: list[Any]) -> bool:
    """Such a plan gathers from a row in each lane, at down to 0.3 of the speed of scalar code."""

    def has(word: str, grounds: str) -> bool:
        plans = (each["chosen"] for each in regions if each["grounds"] == grounds)
        return any(word in plan.split(".") for plan in plans)

    return has("outer", "cost") and has("exit", "inside-nest")
