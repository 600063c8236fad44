"""The tables of shapes, and of the ingredients that mixtures are made of."""

from collections.abc import Callable
from typing import TypeVar

from kernel import Kernel
from loops import Loop, loop
from values import Value

Shape = Callable[[Kernel], None]
# Writes part of a loop's body, given an element that other parts may share.
Ingredient = Callable[[Kernel, Loop, Value], None]
Writer = TypeVar("Writer", Shape, Ingredient)
SHAPES: dict[str, Shape] = {}
WEIGHTS: dict[str, int] = {}
INGREDIENTS: list[Ingredient] = []
HAZARDS: set[str] = set()


def shape(write_body: Shape) -> Shape:
    SHAPES[write_body.__name__] = write_body
    return write_body


def hazard(write_body: Shape) -> Shape:
    """A shape that is built round one way to miscompile, and whose speed says nothing."""
    HAZARDS.add(write_body.__name__)
    return shape(write_body)


def weight(times: int) -> Callable[[Writer], Writer]:
    """Draws a shape more often, because few others reach its strategy."""

    def record(write_body: Writer) -> Writer:
        WEIGHTS[write_body.__name__] = times
        return write_body

    return record


def ingredient(write_part: Ingredient) -> Ingredient:
    """Is also a shape, alone in its loop. It may add three arrays at most."""

    def alone(k: Kernel) -> None:
        with loop(k) as i:
            write_part(k, i, some_element(k, i))

    SHAPES[write_part.__name__] = alone
    INGREDIENTS.append(write_part)
    return write_part


def some_element(k: Kernel, i: Loop) -> Value:
    if k.chance(0.85):
        return i.at(k.array())
    fields = [k.some_type() for _ in range(k.between(2, 4))]
    return i.field(k.record_array(fields), k.between(0, len(fields) - 1))
