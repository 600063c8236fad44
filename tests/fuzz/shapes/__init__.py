"""Kinds of loop. Importing a module registers its shapes."""

from shapes import (
    checks,
    complex_numbers,
    cursors,
    dependences,
    exits,
    groups,
    managed,
    mixtures,
    narrow,
    nests,
    reductions,
    scans,
    searches,
    selections,
    simple,
)
from shapes.registry import SHAPES, WEIGHTS

__all__ = [
    "SHAPES",
    "WEIGHTS",
    "checks",
    "complex_numbers",
    "cursors",
    "dependences",
    "exits",
    "groups",
    "managed",
    "mixtures",
    "narrow",
    "nests",
    "reductions",
    "scans",
    "searches",
    "selections",
    "simple",
]
