"""Loops that keep the best element, and what came with it."""

from expressions import condition, expression, extremum
from kernel import Kernel
from loops import Loop, index_type, loop
from shapes.registry import ingredient, shape
from statements import accumulator, fold, maybe_predicated, store
from values import F32, F64, I8, I16, I32, I64, U8, U16, U64, Value, constant, value


def _beats(k: Kernel, key: Value, best: Value, operator: str) -> str:
    """The spellings differ on ties and NaNs."""
    tie, opposite = k.pick(["", "", "="]), "<" if operator == ">" else ">"
    tests = [f"{key} {operator}{tie} {best}", f"{best} {opposite}{tie} {key}"]
    return k.pick([*tests, *tests, f"!({key} {opposite}{tie} {best})"])


@ingredient
def arg_extremum(k: Kernel, i: Loop, element: Value) -> None:
    key = k.local(expression(k, element.type, [element], k.pick([0, 0, 0, 1])))
    for operator in k.rng.sample("<>", k.pick([1, 1, 2])):
        best = k.variable(k.scalar(key.type))
        test = _beats(k, key, best, operator)
        if k.chance(0.15):
            test = " && ".join(k.maybe_shuffled([test, condition(k, [element])]))
        with k.block(f"if ({test})"):
            k.assign(best, key)
            if k.chance(0.85):
                k.assign(k.variable(constant(0, index_type(k))), i.index)
            if k.chance(0.3):
                payload = i.at(k.array()) if k.chance(0.6) else element
                store(k, k.variable(constant(0, k.some_type())), [payload])


@ingredient
def own_comparison(k: Kernel, i: Loop, element: Value) -> None:
    """Two keys in order or by any formula, or the best two."""
    k.max_count = max(k.max_count, 1500)
    key, operator = k.local(element), k.pick("<>")
    other = i.at(k.array(key.type))
    best, second = (k.variable(k.scalar(key.type)) for _ in range(2))
    form = k.pick(["in order", "formula", "best two"])
    test = _beats(k, key, best, operator)
    if form == "in order":
        test = f"{test} || ({key} == {best} && {_beats(k, other, second, k.pick('<>'))})"
    elif form == "formula":
        sides = [expression(k, key.type, leaves, 1) for leaves in ([key, second], [other, best])]
        test = _beats(k, sides[0], sides[1], operator)
    with k.block(f"if ({test})"):
        k.assign(second, best if form == "best two" else other)
        k.assign(best, key)
        if k.chance(0.7):
            k.assign(k.variable(constant(0, index_type(k))), i.index)
    if form == "best two":
        with k.block(f"else if ({_beats(k, key, second, operator)})"):
            k.assign(second, key)


@ingredient
def extremum_alone(k: Kernel, _: Loop, element: Value) -> None:
    for largest in k.rng.sample([False, True], k.pick([1, 1, 2])):
        best = k.variable(k.scalar(element.type))
        left, right = k.maybe_shuffled([element, best])
        with maybe_predicated(k, [element], 0.15):
            k.assign(best, extremum(k, left, right, largest))


@shape
def best_reloaded(k: Kernel) -> None:
    """Only the position is carried, as in std::min_element."""
    fields = [k.some_type() for _ in range(k.between(2, 3))]
    array = k.record_array(fields) if k.chance(0.25) else k.array()
    member = ".f0" if array.is_record else ""
    type_ = k.pick([I32, I64, U64])
    by_pointer = k.chance(0.5)
    best = k.cursor(array) if by_pointer else k.variable(constant(0, type_)).text
    held = f"(*{best})" if by_pointer else f"{array}[{best}]"
    with loop(k, k.count(type_), plain=by_pointer or k.chance(0.6)) as i:
        element = i.at(array)
        key = element.with_text(f"{element}{member}")
        test = _beats(k, key, key.with_text(held + member), k.pick("<>"))
        k.emit(f"if ({test}) {best} = {f'&{element}' if by_pointer else i.index};")


@shape
def best_record(k: Kernel) -> None:
    """The other fields are loaded only from a record whose key is the best so far."""
    records = k.record_array([k.some_type() for _ in range(k.between(2, 4))])
    with loop(k) as i:
        fields = [i.field(records, number) for number in range(len(records.fields))]
        key, *payloads = k.rng.sample(fields, k.between(2, len(fields)))
        best = k.variable(k.scalar(key.type))
        with k.block(f"if ({_beats(k, key, best, k.pick('<>'))})"):
            k.assign(best, key)
            for payload in payloads:
                k.assign(k.variable(constant(0, payload.type)), payload)


@shape
def narrow_keys(k: Kernel) -> None:
    """The key is wider than the elements, and may start outside their range."""
    k.max_count = 40000
    source = k.array(k.pick([I8, U8, I16, U16]))
    with loop(k, plain=True) as i:
        element = i.at(source)
        key = k.local(value(k.pick([element.text, f"__builtin_abs({element})"]), I32))
        best = k.variable(k.pick([constant(0), k.scalar(I32), k.scalar(I32, (-300, 300))]))
        with k.block(f"if ({_beats(k, key, best, k.pick('<>'))})"):
            k.assign(best, key)
            k.assign(k.variable(constant(-1, k.pick([I32, I64]))), i.index)


@shape
def strict_fmax(k: Kernel) -> None:
    type_ = k.pick([F32, F64])
    # fmax may return either zero, and may or may not pass over a signalling NaN.
    start = k.pick(['__builtin_nan("")', "1", "-3"])
    best = k.variable(value(start, type_))
    with loop(k) as i:
        element = i.at(k.array(type_))
        with maybe_predicated(k, [i.at(k.array())], 0.5):
            term = f"{type_.builtin('fabs')}({element}) - 2"
            k.emit(f"{best} = {type_.builtin(k.pick(['fmin', 'fmax']))}({best}, {term});")


@shape
def conditional_fields(k: Kernel) -> None:
    """One field of each record is read, and the others only in some."""
    records = k.record_array([k.some_type() for _ in range(k.between(2, 4))])
    with loop(k) as i:
        fields = [i.field(records, number) for number in range(len(records.fields))]
        tested, *others = k.rng.sample(fields, k.between(2, len(fields)))
        with k.block(f"if {condition(k, [tested])}"):
            if k.chance(0.5):
                k.emit(fold(k, accumulator(k, others[0].type), others))
            else:
                store(k, i.at(k.array()), others)
