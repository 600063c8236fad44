"""Linear recurrences on integers: sums of sums, and polynomial hashes."""

from kernel import Kernel
from loops import loop
from shapes.registry import shape, weight
from values import I8, I16, U8, U16, U32, U64, Value, constant


def _reduce(k: Kernel, state: Value, modulus: int | None, by_subtracting: bool) -> None:
    if modulus and by_subtracting:
        k.emit(f"if ({state} >= {modulus}) {state} -= {modulus};")
    elif modulus:
        k.emit(f"{state} %= {modulus};")


@weight(3)
@shape
def sums_of_sums(k: Kernel) -> None:
    k.max_count = k.pick([600, 5000])
    type_, source = k.pick([U8, U16, U32, U32, U64]), k.array(k.pick([U8, U8, I8, U16, I16, U32]))
    modulus = k.pick([None, None, 251, 255, 256, 65521, 65535])
    modulus = modulus if modulus and modulus < type_.high else None
    bounds = (0, modulus - 1) if modulus and k.chance(0.8) else None
    sums = [k.variable(k.scalar(type_, bounds)) for _ in range(k.pick([1, 2, 2, 2, 3, 4]))]
    copies, by_subtracting = k.pick([1, 1, 1, 2, 3, 8]), k.chance(0.3)
    order = k.maybe_shuffled(range(len(sums)))
    with loop(k) as i:
        if k.chance(0.1):
            k.emit(f"if ({i.at(source, 0, copies)} == 7) break;")
        for copy in range(copies):
            terms = [i.at(source, copy, copies), *sums]
            for level in order:
                k.emit(f"{sums[level]} = (u32)0 + {sums[level]} + {terms[level]};")
                _reduce(k, sums[level], modulus, by_subtracting)


@weight(3)
@shape
def polynomial_hash(k: Kernel) -> None:
    type_, source = k.pick([U16, U32, U32, U64, U64]), k.array(k.pick([U8, U8, I8, U16, I16, U32]))
    modulus = k.pick([None, None, None, 9973, 1000000007]) if type_.bits > 16 else None
    state = k.variable(k.scalar(type_, (0, 9000) if k.chance(0.7) else None))
    factor = k.pick([*(constant(n, U32) for n in (2, 10, 31, 33, 65599, 257)), k.scalar(U32)])
    copies = k.pick([1, 1, 1, 2, 4])
    with loop(k) as i:
        if k.chance(0.15):
            k.emit(f"if ({i.at(source, 0, copies)} == 0) break;")
        for copy in range(copies):
            term = f"{i.at(source, copy, copies)}{k.pick(['', '', ' - 48', ' * 3u'])}"
            step = k.pick([f"{state} * {factor} + {term}", f"(0u + {state} + {term}) * {factor}"])
            k.emit(f"{state} = ({step}){f' % {modulus}' if modulus else ''};")
