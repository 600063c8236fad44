"""The table of shapes."""

from collections.abc import Callable

from kernel import Kernel

Shape = Callable[[Kernel], None]
SHAPES: dict[str, Shape] = {}


def shape(write_body: Shape) -> Shape:
    SHAPES[write_body.__name__] = write_body
    return write_body
