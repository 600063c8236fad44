"""Kinds of loop. Importing a module registers its shapes."""

from shapes import dependences, exits, groups, managed, nests, reductions, simple
from shapes.registry import SHAPES

__all__ = ["SHAPES", "dependences", "exits", "groups", "managed", "nests", "reductions", "simple"]
