"""Tables that a store may reach, that are shorter than their index allows, or that only clamp."""

from kernel import Kernel
from loops import loop
from shapes.registry import shape, weight
from statements import maybe_predicated
from values import I8, I16, I32, U8, U16, arithmetic, clamped, constant, masked, value


@weight(2)
@shape
def passed_table(k: Kernel) -> None:
    type_ = k.main_type = k.pick([U8, U8, U8, I16, I32])
    table, out = k.array(type_), k.array(type_)
    keys = k.array(k.pick([U8, U8, I8]), k.pick([None, None, (0, 5), (0, 100)]))
    with loop(k) as i:
        key, fields = i.at(keys), k.pick([1, 1, 2])
        for field in range(fields):
            index = k.pick([key, masked(key, k.pick([3, 7, 15, 31, 127])), f"({key} >> 4)"])
            with maybe_predicated(k, [key], 0.15):
                k.assign(i.at(out, field, fields), table[f"{index} + {k.pick([0, 0, 3, 128])}"])


@shape
def table_in_rows(k: Kernel) -> None:
    """The members of a row reach more or less of the table."""
    k.main_type, members = U8, k.pick([4, 8])
    table, keys, out = k.array(U8), k.array(U8), k.array(U8)
    with loop(k) as i:
        entries = [
            k.local(table[masked(i.at(keys, member, 40), k.pick([8, 9, 15, 15]))])
            for member in range(members)
        ]
        for member, entry in enumerate(entries):
            k.assign(i.at(out, member, 40), arithmetic(entry, "+", constant(1)))


@shape
def clip_table(k: Kernel) -> None:
    type_, reach = k.pick([U8, U8, I8, I16, U16, I32]), k.pick([20, 120, 400])
    low = k.between(max(type_.low, -reach), 5)
    high, shift = k.between(low + 1, min(type_.high, reach)), k.pick([0, 0, 3])
    takes_magnitude = k.chance(0.25)
    indices = range(-reach, reach + 1)
    entries = [
        min(max(abs(n + shift) if takes_magnitude else n + shift, low), high) for n in indices
    ]
    if k.chance(0.2):  # A near miss.
        entries[k.between(0, 2 * reach)] = k.pick([low, high])
    name = k.fresh(f"{k.name}_table")
    k.declarations.append(f"static const {type_} {name}[] = {{{', '.join(map(str, entries))}}};")
    half = (-min(reach // 2, 128), min(reach // 2, 127))
    sources = [k.array(k.pick([I8, I16, I32]), half) for _ in range(2)]
    with loop(k) as i:
        x, y = i.each(sources)
        entry = value(f"({name} + {reach})[{k.pick([x, f'{x} + {y}', f'{x} - {y}'])}]", type_)
        with maybe_predicated(k, [x], 0.15):
            k.assign(
                i.at(k.array(k.pick([type_, I16]))), arithmetic(entry, "+", k.pick([y, entry]))
            )


@weight(2)
@shape
def resampler(k: Kernel) -> None:
    """The position is in fixed point, in one variable or two, or is clamped to a row."""
    type_ = k.main_type = k.pick([U8, U8, I16, I32])
    source, out, bits = k.array(type_), k.array(type_), k.pick([4, 10, 14])
    unit, kind = 1 << bits, k.pick(["whole", "split", "split", "clamped"])
    step = k.scalar_among(I32, [0, 1, unit - 1, unit, unit + 3, 2 * unit + 1, -unit // 2])
    phase = k.local(k.scalar_among(I32, [0, 0, 5, unit - 1, unit, -1])).unbounded()
    position = k.local(k.scalar(I32, (-3, 3))).unbounded()
    if k.chance(0.15):
        k.epilogue.append(f"{k.variable(constant(0))} = {k.pick([phase, position])};")
    last = k.scalar(I32, (0, 200))
    with loop(k, step=1) as i:
        index = position if kind == "split" else k.local(value(f"({phase} >> {bits})", I32))
        if kind == "clamped":
            raised = clamped(index, 0, I32.high)
            index = k.local(value(f"({raised} > {last} ? {last} : {raised})", I32))
        here, after = source[index], source[f"{index} + 1"]
        change = arithmetic(arithmetic(after, "-", here), "*", masked(phase, unit - 1))
        with maybe_predicated(k, [here], 0.1):
            k.assign(i.at(out), k.pick([here, arithmetic(here, "+", change)]))
        k.emit(f"{phase} += {step};")
        if kind == "split":
            k.emit(f"{position} += {phase} >> {bits};")
            k.emit(f"{phase} &= {unit - 1};")
