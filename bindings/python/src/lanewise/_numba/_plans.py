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
    return Vectorized(bitcode, tuple(each["chosen"] for each in regions if _gains(each)), options)


def _gains(region: Any) -> bool:
    return (
        region["chosen"] not in ("scalar", "stock")
        and region["kind"] in ("loop", "loop nest")
        and not _modules.is_wrapper(region["function"])
    )
