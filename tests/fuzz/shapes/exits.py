"""Loops that leave when the data says so."""

from expressions import condition
from kernel import Kernel
from loops import Loop, index_type, loop
from shapes.registry import shape, weight
from statements import accumulator, fold, store
from values import arithmetic, constant, value


def _rare_event(k: Kernel, i: Loop) -> str:
    type_ = k.some_type()
    kind = k.pick(["find", "find", "threshold", "mismatch", "bound", "anything"])
    if kind == "bound":
        return f"{i.index} {k.pick(['>=', '=='])} {k.scalar(i.index.type, (0, 70))}"
    if kind == "find":
        return f"{i.at(k.array(type_, (0, 99)))} == {k.scalar(type_, (0, 120))}"
    if kind == "threshold":
        return f"{i.at(k.array(type_, (0, 99)))} > {k.scalar(type_, (90, 100))}"
    if kind == "mismatch":
        return f"{i.at(k.array(type_))} != {i.at(k.array(type_))}"
    return condition(k, i.each(k.inputs(2)))


@shape
def early_exit(k: Kernel) -> None:
    actions = ["exit", *k.rng.sample(["exit", "store", "fold"], k.between(0, 2))]
    k.rng.shuffle(actions)
    with loop(k) as i:
        for action in actions:
            if action == "exit":
                with k.block(f"if ({_rare_event(k, i)})"):
                    if k.chance(0.3):
                        store(
                            k,
                            k.variable(constant(0, k.some_type())),
                            [i.at(k.pick(k.arrays)) if k.arrays else i.index],
                        )
                    if k.chance(0.5):
                        k.emit(f"return {i.index} + {k.between(1, 1000)};")
                    else:
                        k.assign(k.variable(constant(-1)), i.index)
                        k.emit("break;")
            elif action == "store":
                scale = k.pick([1, 1, 1, 2, 3, 5])
                leaves = [i.at(array, 0, scale) for array in k.inputs(2)]
                store(k, i.at(k.array()), leaves)
            elif action == "fold":
                source = k.array()
                k.emit(fold(k, accumulator(k, source.type), [i.at(source)]))


@shape
def sentinel_search(k: Kernel) -> None:
    k.max_count = 20  # The count only says how many strings are tried.
    text = k.array(k.some_type(), (0, k.pick([5, 40, 127])))
    position = k.variable(constant(0, index_type(k)))
    backward = position.type.signed and k.chance(0.25)
    test = f"{text[position]} != 0"
    if k.chance(0.4):
        test += f" && {text[position]} == {k.array(text.type, text.bounds)[position]}"
    with k.block(f"for (; {test}; {position}{'--' if backward else '++'})"):
        if k.chance(0.3):
            store(k, k.array()[position], [text[position]])


@shape
def overflow_check(k: Kernel) -> None:
    type_ = k.some_integer_type()
    with loop(k) as i:
        left, right = i.at(k.array(type_)), i.at(k.array(type_))
        if k.chance(0.3):
            left = k.variable(constant(0, type_))
        result = value(k.local(constant(0, type_)).text, type_)
        overflows = (
            f"__builtin_{k.pick(['add', 'sub', 'mul'])}_overflow({left}, {right}, &{result})"
        )
        k.emit(f"if ({overflows}) return {i.index} + 1;")
        k.assign(left if left in k.kept else i.at(k.array(type_)), result)


@shape
def second_bound(k: Kernel) -> None:
    """The exit's iteration can be computed, and wide loads must stop short of it."""
    type_ = index_type(k)
    source, target = k.array(), k.array()
    count = k.count(type_)
    bound = k.argument(type_, "drawBetween(0, count + 2)", (0, k.max_count + 2))
    with loop(k, count, plain=True) as i:
        with k.block(f"if ({i.index} {k.pick(['>=', '>=', '=='])} {bound})"):
            if k.chance(0.5):
                k.assign(target[k.pick([0, 299])], i.index)
            k.emit(k.pick(["break;", "return 1;"]))
        element = i.at(source, 0, scale=k.between(1, 8))
        k.assign(i.at(target), arithmetic(element, "+", i.index))


@weight(3)
@shape
def conditional_exit(k: Kernel) -> None:
    """What the exit tests is read only if the tests before it pass."""
    fields = [k.some_type() for _ in range(k.between(2, 4))]
    records = k.record_array(fields, (0, 99)) if k.chance(0.35) else None
    with loop(k) as i:

        def test() -> str:
            if records and k.chance(0.85):
                element = i.field(records, k.between(0, len(fields) - 1))
            else:
                element = i.at(k.array(k.some_type(), (0, 99)))
            return f"{element} > {k.scalar_among(element.type, [30, 80, 95, 99])}"

        for number in range(k.pick([1, 1, 2])):
            tests = [test() for _ in range(k.pick([1, 2, 2] if number else [2, 2, 2, 3]))]
            k.emit(f"if ({' && '.join(tests)}) return {i.index} * 2 + {number};")
        if k.chance(0.25):
            store(k, i.at(k.array()), [i.index])
