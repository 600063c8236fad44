"""Several kinds of work in one loop."""

from kernel import Kernel
from loops import Loop, loop
from shapes.registry import INGREDIENTS, ingredient, shape, some_element, weight
from statements import accumulator, fold, maybe_predicated, store
from values import Value


@ingredient
def store_and_fold(k: Kernel, i: Loop, element: Value) -> None:
    with maybe_predicated(k, [element]):
        if k.chance(0.6):
            store(k, i.at(k.array()), [element])
        else:
            k.emit(fold(k, accumulator(k, element.type), [element]))


@weight(5)
@shape
def mixture(k: Kernel) -> None:
    k.max_count = k.pick([600, 600, 2500])
    with loop(k) as i:
        element = k.local(some_element(k, i))
        for write_part in k.rng.choices(INGREDIENTS, k=k.pick([2, 2, 2, 3])):
            write_part(k, i, element)
