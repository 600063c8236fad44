"""Loops as managed runtimes emit them: every access goes through a header."""

from kernel import Kernel
from loops import loop
from shapes.registry import hazard, shape
from statements import accumulator, fold, store, with_invariant
from values import I32, I64, INTEGERS, U8, U64, Type, Value, masked, value

LENGTH_NEAR_COUNT = (
    "(i64[]){count, count, count + 5, count - (count > 0), drawBetween(0, count)}"
    "[drawBetween(0, 4)]"
)


class Header:
    """A parameter that points to a data pointer and a length."""

    def __init__(self, k: Kernel, element: Type, length: Type, aliases_length: bool = False):
        self.name, self.element = k.fresh("h"), element
        self.length = value(f"{self.name}->length", length, (0, k.max_count + 5))
        tag = f"struct {k.name}_{self.name}"
        # Room for the lowest index, so that no store reaches the data pointer.
        room = f"{element} room[192]; " * aliases_length
        k.declarations.append(f"{tag} {{ {element} *data; {room}{length} length; }};")
        k.parameters[self.name] = f"{tag} *{self.name}"
        if aliases_length:
            home = f"({tag} *){k.array(U64, passed=False, disjoint=True)}"
            data = f"({element} *)&{self.length} - drawBetween(0, 60)"
            # The pointer differs between the runs whose memory is compared.
            k.after_call.append(f"{self.name}->data = 0;")
        else:
            home, data = f"TEMPORARY({tag})", k.array(element, passed=False).name
        k.before_call.append(f"{tag} *{self.name} = {home};")
        k.before_call.append(f"{self.name}->data = {data};")
        k.before_call.append(f"{self.length} = {LENGTH_NEAR_COUNT};")

    def __getitem__(self, index: Value) -> Value:
        return value(f"{self.name}->data[{index}]", self.element)


def _bounds_check(k: Kernel, header: Header, index: Value) -> None:
    leave = k.pick(["break;", f"return -1 - (i64){index};"])
    wide = k.pick([U64, U64, I64])
    k.emit(f"if (({wide}){index} >= ({wide}){header.length}) {leave}")


def _checked_loop(k: Kernel, target: Header, sources: list[Header]) -> None:
    with loop(k) as i:
        checks = k.maybe_shuffled([target, *sources])
        checked_first = len(checks) if k.chance(0.7) else k.between(0, len(checks))
        for header in checks[:checked_first]:
            _bounds_check(k, header, i.index)
        leaves = with_invariant(k, [source[i.index] for source in sources] or [i.index])
        store(k, target[i.index], leaves)
        if k.chance(0.2):
            k.emit(fold(k, accumulator(k, leaves[0].type), leaves))
        for header in checks[checked_first:]:
            _bounds_check(k, header, i.index)


@shape
def managed(k: Kernel) -> None:
    length = k.pick([I32, I64])
    # Type-based alias analysis would hoist the header's loads past other types.
    k.main_type = k.pick([U8, length, k.main_type])
    target, *sources = (Header(k, k.some_type(), length) for _ in range(k.between(1, 3)))
    if k.chance(0.75):
        _checked_loop(k, target, sources)
        return
    with loop(k, target.length, plain=True) as i:
        for source in sources:
            _bounds_check(k, source, i.index)
        store(k, target[i.index], [header[i.index] for header in [target, *sources]])


@hazard
def managed_length_overwritten(k: Kernel) -> None:
    """Its stores set how far it runs, so calls that are timed side by side would meet."""
    length = k.pick([I32, I64])
    if k.chance(0.3):
        target = Header(k, length, length, aliases_length=True)
        index = value("j", length)
        with k.block(f"for ({length} j = 0; j < {target.length}; j++)"):
            source = k.array()[index] if k.chance(0.5) else k.scalar(I32)
            k.assign(target[index], masked(source, 127))
        return
    element = k.pick([U8, length, length.unsigned] if k.strict_aliasing else INTEGERS)
    sources = [Header(k, element, length) for _ in range(k.between(0, 1))]
    _checked_loop(k, Header(k, element, length, aliases_length=True), sources)
