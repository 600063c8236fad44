"""Indices that go slower than the loop, come from a constant table, or pick a row."""

from kernel import Kernel
from loops import loop
from shapes.registry import shape, weight
from statements import maybe_predicated, store
from values import F32, I8, I16, I32, I64, U8, U16, Value, arithmetic, constant, value


@weight(3)
@shape
def subsampled(k: Kernel) -> None:
    """Several iterations read one element. The shift may be known only at run time."""
    type_ = k.main_type = k.pick([U8, U8, I16, I32, F32, I64])
    slow, fast, out = k.array(type_), k.array(type_), k.array(type_)
    shift = k.scalar_among(I32, [0, 0, 1, 1, 2]) if k.chance(0.25) else k.pick([1, 1, 2, 3, 5, 8])
    signed_offset = k.scalar_among(I32, [0, 0, 1, 2, 3, 7, -1, -5])
    with loop(k) as i:
        offset = signed_offset if i.index.type.signed else f"({signed_offset} & 7)"
        x = k.pick([i.index.text, i.index.text, f"({i.index} + {offset})"])
        forms = [f"{x} >> {shift}", f"({x} >> {shift}) + {offset}", f"{x} / 2", f"{x} & ~1"]
        forms += [f"{x} | 1", f"{x} | 2", f"({x} >> {shift}) * {k.between(2, 5)} + 1"]
        forms += [f"{x} & ~3", f"({x} >> 1) & {k.pick([7, 255, -2])}", f"({x} >> 1) | 1"]
        samples = [slow[k.pick([*forms, forms[0], forms[0]])] for _ in range(k.pick([1, 1, 2]))]
        with maybe_predicated(k, [i.at(fast)], 0.1):
            store(k, i.at(out), [*samples, i.at(fast)])


@weight(2)
@shape
def scan_order(k: Kernel) -> None:
    """A constant table permutes a row, or nearly does."""
    type_ = k.main_type = k.pick([I16, I16, U8, I32, F32])
    count, first = k.pick([4, 8, 16, 16, 16, 32, 64]), k.pick([0, 0, 3])
    order = sorted(range(first, first + count), key=lambda _: k.between(0, 999))
    if k.chance(0.2):
        order[k.between(1, count - 1)] = k.pick([order[0], first + count])
    name = k.fresh(f"{k.name}_order")
    entries = ", ".join(map(str, order))
    k.declarations.append(f"static const {k.pick([U8, I16, I32])} {name}[] = {{{entries}}};")
    block, scale, out = k.array(type_), k.array(type_), k.array(type_)
    n = k.fresh("j")
    k.emit("#pragma clang loop unroll(disable)")
    with k.block(f"for (int {n} = 0; {n} < {count}; {n}++)"):
        at = f"{name}[{n}]"
        own = k.local(block[at])
        targets = k.maybe_shuffled([out[n], k.pick([block[at], block[at], block[n], scale[at]])])
        if k.chance(0.5):
            with k.block(f"if ({own} > {k.between(0, 40)})"):
                for target in targets:
                    store(k, target, [own, scale[at]])
            with k.block("else"):
                for target in k.maybe_shuffled(targets)[: k.pick([0, 1, 2, 2])]:
                    k.assign(target, constant(0))
        else:
            for target in targets:
                store(k, target, [own, scale[at], block[at]])


@weight(2)
@shape
def picked_rows(k: Kernel) -> None:
    """A window of samples and a filter, at places that each iteration computes."""
    type_ = k.main_type = k.pick([U8, U8, I8, I16, U16])
    source, bank, out = k.array(type_), k.array(k.pick([I8, I16, U8])), k.array(k.pick([U8, I32]))
    taps, step = k.pick([2, 4, 6, 8, 8, 12, 16]), k.scalar_among(I32, [0, 7, 16, 23, 40, -9])
    position = k.local(k.scalar(I32, (0, 40))).unbounded()
    with loop(k, step=1) as i:
        pairs = [
            (
                source[f"(i64)({position} >> 4) + {tap}"],
                bank[f"(i64)({position} & 15) * 16 + {tap}"],
            )
            for tap in range(taps)
        ]
        form = k.pick(["(u32)({} * {})"] * 3 + ["__builtin_abs({} - {})", "{}"])
        total = " + ".join(form.format(*pair) for pair in pairs)
        if k.chance(0.25):
            total = f"{position} & 15 ? {total} : {pairs[0][0]}"
        k.emit(f"{i.at(out)} = ({total}) >> {k.between(0, 7)};")
        k.emit(f"{position} += {step};")


@weight(2)
@shape
def pixels_of_any_size(k: Kernel) -> None:
    """The stride is a parameter, or one of two constants."""
    type_ = k.main_type = k.pick([U8, U8, I16])
    source, out, depth = k.array(type_), k.array(type_), k.scalar_among(I32, [0, 1, 2, 3, 3, 4, 4])
    stride = k.pick([depth, depth, value(f"(1 + ({depth} & 1))", I32)])
    limit = k.scalar(I32, (0, 200))
    with loop(k, step=1) as i:
        first = f"(i64){i.index} * {stride}"
        if k.chance(0.2):
            k.emit(f"if ({first} >= {limit}) break;")
        channels = [source[f"{first} + {channel}"] for channel in range(k.between(2, 4))]
        for target in k.pick([[i.at(out)], [i.at(out)], channels]):
            store(k, target, channels)


@weight(2)
@shape
def block_sums(k: Kernel) -> None:
    """Sums over a block that is written out, or unrolled."""
    type_ = k.main_type = k.pick([U8, U8, U8, I8, I16, U16])
    first, second, totals = k.array(type_), k.array(type_), k.array(I32)
    pitch = k.pick([k.scalar_among(I64, [0, 3, 8, 32, -16]), constant(k.pick([8, 32]))])
    width, height = k.pick([(4, 4), (8, 2), (8, 4), (4, 8), (16, 2), (12, 2), (6, 4)])
    terms = ["{0}", "(u32){0} * {0}", "(u32){0} * {1}", "__builtin_abs({0} - {1})", "{0} - {1}"]
    places = [f"{y} * {pitch} + {x}" for y in range(height) for x in range(width)]
    for number in range(k.between(1, 3)):
        term = k.pick([*terms, "(u32)({0} - {1}) * ({0} - {1})"])
        total = " + ".join(f"({term.format(first[at], second[at])})" for at in places)
        target: Value = totals[number] if k.chance(0.5) else k.variable(constant(0))
        k.emit(f"{target} = {total};")


@weight(2)
@shape
def optional_rows(k: Kernel) -> None:
    """A parameter decides which arrays are touched at all."""
    type_ = k.main_type = k.pick([U8, U8, I16, I32, F32])
    flag, stride = k.scalar_among(I32, [0, 1]), k.pick([1, 1, 2, 3])
    source, extra, out, other = (k.array(type_) for _ in range(4))
    with loop(k) as i:
        own = k.local(i.at(source))
        store(k, i.at(out), [own])
        with k.block(f"if ({flag})"):
            fields = [i.at(extra, field, stride) for field in range(stride)]
            for field in range(k.pick([1, stride])):
                store(k, i.at(other, field, stride), [own, *fields])
            k.assign(own, fields[0])
        if k.chance(0.3):
            k.assign(i.at(k.array(type_)), arithmetic(own, "+", own))


@shape
def crossed_stores(k: Kernel) -> None:
    """Places that may be one are stored to, and then again under a condition, in any order."""
    type_ = k.main_type = k.pick([U8, I16, I32, I32])
    source, first = k.array(type_), k.array(type_)
    second, keys = k.pick([k.alias(first), k.array(type_)]), k.array(U8, (0, 2))
    indexed = k.chance(0.6)
    with loop(k) as i:
        values = [k.local(i.at(source, copy, 2)) for copy in range(2)]
        places = [
            out[k.local(i.at(keys, copy, 2))] if indexed else i.at(out)
            for copy, out in enumerate([first, second])
        ]
        for place, own in zip(places, values, strict=True):
            k.assign(place, own)
        for place, own in k.maybe_shuffled(list(zip(places, values, strict=True))):
            k.emit(f"if ({own} & 1) {place} = {own} ^ 6;")
