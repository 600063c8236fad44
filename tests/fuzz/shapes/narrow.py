"""Bytes, words and bits."""

from expressions import condition
from kernel import Kernel
from loops import Loop, loop
from shapes.registry import ingredient, shape, weight
from statements import accumulator, fold, maybe_predicated, store
from values import F32, I8, I16, I32, I64, U8, U16, U32, U64, Value, integer_type, masked, value


@weight(2)
@shape
def narrow_sum(k: Kernel) -> None:
    """Long enough to overflow partial sums that are kept in narrow lanes."""
    k.max_count = 20000
    type_ = k.main_type = k.pick([U8, U8, I8, I16, U16])
    types = [type_, k.pick([type_, type_, type_.unsigned, I8])]
    # Nothing but extremes: two products of -32768 by itself overflow 32 bits.
    ends = [k.pick([(t.low, t.low + 1), (t.high - 1, t.high), None, None, None]) for t in types]
    inputs = [k.array(t, bounds) for t, bounds in zip(types, ends, strict=True)]
    with loop(k, step=1) as i:
        leaves = [leaf.unbounded() for leaf in i.each(inputs)]
        if k.chance(0.2):
            x, y = leaves
            leaves = [value(f"({x} {k.pick(['>', '>=', '<'])} {y} ? {x} - {y} : {y} - {x})", I32)]
        if k.chance(0.3):
            leaves = [value(condition(k, leaves), I32, (0, 1))]
        with maybe_predicated(k, leaves, 0.15):
            k.emit(fold(k, accumulator(k, I32), leaves, ["sum", "dot", "distance"]))


@shape
def long_sum(k: Kernel) -> None:
    """Terms of 32 bits, or their products, in 64."""
    type_ = k.main_type = k.pick([I32, U32])
    inputs = [k.array(type_), k.array(k.pick([type_, type_, U32, I16]))]
    total = k.variable(k.scalar(U64))
    with loop(k) as i:
        x, y = i.each(inputs)
        factor = k.pick([y, y, x, k.scalar(type_)])
        terms = [f"(u64){x} * (u64){factor}", f"(u64){x}", f"(u32){x} ^ (u32){y}"]
        with maybe_predicated(k, [x, y], 0.15):
            for term in k.rng.sample(terms, k.pick([1, 1, 2])):
                k.emit(f"{total} += {term};")


@ingredient
def count_matches(k: Kernel, _: Loop, element: Value) -> None:
    k.emit(
        f"{k.variable(k.scalar(k.pick([I32, U32, I64]), (0, 9)))} += !!{condition(k, [element])};"
    )


@weight(4)
@shape
def flags_to_bits(k: Kernel) -> None:
    k.max_count = 70
    bits = k.pick([8, 8, 8, 16, 16, 32, 64])
    type_, source = integer_type(bits, signed=False), k.array()
    with loop(k, step=1) as i:
        element = i.at(source, "BIT", bits)
        other = i.at(k.array(source.type), "BIT", bits) if k.chance(0.25) else k.scalar(source.type)
        flag = f"({element} {k.pick(['<', '>', '>=', '==', '!='])} {other})"
        word, place = k.fresh("t"), k.pick(["BIT", f"({bits - 1} - BIT)"])
        statement = k.pick(
            [
                f"{word} {k.pick('||+')}= ({type_}){flag} << {place};",
                f"{word} |= ({type_}){flag} << {place};",
                f"if {flag} {word} |= ({type_})1 << {place};",
                f"{word} = {word} << 1 | {flag};",
            ]
        )
        k.emit(f"{type_} {word} = 0;")
        if k.chance(0.5):
            k.emit(f"for (int bit = 0; bit < {bits}; bit++) {statement.replace('BIT', 'bit')}")
        else:
            for bit in range(bits):
                k.emit(statement.replace("BIT", str(bit)))
        k.emit(f"{i.at(k.array(type_))} = {word};")


@ingredient
def table_entry(k: Kernel, i: Loop, element: Value) -> None:
    type_ = k.pick([U8, U8, U8, I8, I16, U16, I32, F32])
    entries = k.pick([n for n in (2, 4, 8, 8, 16, 16, 32, 64) if n * type_.size <= 64])
    position = masked(element, entries - 1).text
    if k.chance(0.25):
        entries = k.between(2, entries)
        position = f"{position} < {entries} ? {position} : {entries - 1}"
    table = f"{k.name}_{k.fresh('table')}"
    numbers = ", ".join(str(k.between(type_.low, type_.high)) for _ in range(entries))
    k.declarations.append(f"static const {type_} {table}[{entries}] = {{{numbers}}};")
    entry = value(f"{table}[{position}]", type_)
    with maybe_predicated(k, [element], 0.15):
        if k.chance(0.25):
            k.emit(fold(k, accumulator(k, type_), [entry]))
        else:
            store(k, i.at(k.array(type_)), [entry])


@weight(2)
@shape
def small_table(k: Kernel) -> None:
    with loop(k) as i:
        table_entry(k, i, i.at(k.array(k.pick([U8, U8, I32]))))


@shape
def narrow_window(k: Kernel) -> None:
    """Bytes or words that slide through ints, from starts that may not fit."""
    type_ = k.main_type = k.pick([U8, U8, I8, U16, I16])
    sources = [k.array(type_), k.array(type_)]
    starts = [k.scalar(k.pick([type_] * 6 + [U8, I16, I32])) for _ in range(k.pick([1, 2, 3]))]
    window = [k.variable(value(f"({start} {k.pick(['/ 32', '>> 6'])})", I32)) for start in starts]
    with loop(k) as i:
        x, y = i.each(sources)
        newest = k.local(value(k.pick([f"{x}", f"({x} * 3 + {y})", f"({x} - {y})"]), I32))
        taps = "".join(f" {k.pick('+-')} {k.between(1, 3)} * {old}" for old in window)
        total = f"(({newest}{taps} + 8) >> {k.between(0, 9)})"
        clamped = f"({total} < 0 ? 0 : {total} > 255 ? 255 : {total})"
        with maybe_predicated(k, [newest], 0.15):
            k.assign(i.at(k.array(k.pick([type_, U8]))), value(k.pick([total, clamped]), I32))
        for older, newer in reversed(list(zip(window, [newest, *window], strict=False))):
            k.assign(older, newer)


@shape
def narrow_fields(k: Kernel) -> None:
    """Fields that are widened for a product, and truncated again."""
    type_ = k.main_type = k.pick([U8, U8, I8, I16])
    source = k.array(type_)
    with loop(k, step=1) as i:
        left, right = i.at(source, 0, scale=2), i.at(source, 1, scale=2)
        product = f"({left} * {k.pick([right, k.scalar(type_)])} + {k.between(0, 127)})"
        scaled = f"({product} {k.pick(['/ 255', '>> 7', '>> 8'])})"
        result = k.pick([scaled, f"({scaled} > {right} ? {scaled} : {left})"])
        with maybe_predicated(k, [left], 0.1):
            k.assign(i.at(k.array(type_)), value(result, I32))
