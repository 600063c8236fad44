"""Makes the IR of an XLA kernel into a module that Lanewise compiles to an FFI handler."""

import re
import struct
from collections.abc import Sequence

from lanewise._fallback import UnsupportedError

HANDLER = "lanewise_xla_handler"

# Intrinsics that become instructions. XLA may have a faster or a different version of any other.
_PLAIN_INTRINSICS = re.compile(
    r"llvm\.(abs|assume|bitreverse|bswap|ceil|copysign|ctlz|ctpop|cttz|fabs|floor|fma|fmuladd"
    r"|fpto[su]i\.sat|fsh[lr]|is\.fpclass|m(ax|in)(imum|num)|nearbyint|rint|round|roundeven|sqrt"
    r"|[su](add|sub)\.sat|[su]cmp|[su]m(ax|in)|trunc)(\..*)?"
)
_FLOAT_TOKEN = re.compile(
    r"(?<![\w.%@!$-])(?:(?P<type>half|bfloat|float|double)|f0x[0-9A-F]+|[-+](?:inf|qnan)"
    r"|[-+]s?nan\(0x[0-9A-Fa-f]+\)|-?\d+\.\d+(?:e[-+]\d+)?)(?![\w.])"
)
_GUARDED_LOOP = re.compile(
    r"  (?P<counter>%\d+) = phi i64 \[ %\d+, %(?P<latch>\d+) \], \[ 0, %\d+ \]\n"
    r"(?P<exit_test>  (?P<more>%\d+) = icmp slt i64 (?P=counter), (?P<share>\d+)\n)"
    r"  br i1 (?P=more), label %(?P<body>\d+), label \S+\n\n"
    r"(?P=body):.*\n"
    r"  (?P<index>%\d+) = add nsw i64 (?P<start>%\d+), (?P=counter)\n"
    r"  (?P<inside>%\d+) = (?P<guard>icmp slt i64 (?P=index), (?P<total>\d+))\n"
    r"  (?P<runs>%\d+) = and i1 (?P=inside), %\d+\n"
    r"  br i1 (?P=runs), label %\d+, label %(?P=latch)\n"
    r"(?=(?s:.*)^(?P=latch):.*\n  %\d+ = add i64 (?P=counter), 1\n  br label )",
    re.M,
)
_EXTREMUM_LOOP = re.compile(
    r"  (?P<best>%\d+) = phi (?P<real>float|double) "
    r"\[ (?P<next>%\d+), (?P<latch>%\d+) \], \[ (?P<first>[^,]+), (?P<entry>%\d+) \]\n"
    r"(?P<body>  %\d+ = icmp slt i64 %\d+, (?P<count>\d+)\n  br i1 .*\n\n\d+:.*\n(?:  .*\n)*?)"
    r"  (?P=next) = call reassoc (?P=real) @llvm\.(?P<extremum>maximum|minimum)\.f(?P<width>\d+)"
    r"\((?P=real) (?P=best), (?P=real) (?P<element>%\d+)\)\n"
)
# Lanewise has plans for whole rows of up to this length.
_LONGEST_SHORT_ROW = 32
# The bits of exponent and of fraction.
_FORMATS = {"half": (5, 10), "bfloat": (8, 7), "float": (8, 23), "double": (11, 52)}


def handler_module(
    ir: str, kernel: str, sizes: Sequence[int], slots: Sequence[int], workgroups: int
) -> str:
    """The FFI call has buffers of `sizes`, of which the kernel's argument N is `slots[N]`."""
    if "loop_fusion_kernel_emitter" not in ir:
        raise UnsupportedError("XLA emits it as tiles, a copy or an update, not as plain loops")
    lines = [_scalarize(line) for line in _without_alias_claims(ir).splitlines()]
    ir = "\n".join(map(_respell_floats, lines))
    if re.search(r"<\d+ x ", ir):
        raise UnsupportedError("XLA emits vector code for it")
    for callee in re.findall(r"^declare .*?@([^(]+)\(", ir, re.M):
        if not _PLAIN_INTRINSICS.fullmatch(callee):
            raise UnsupportedError(f"it calls {callee}")
    if 'target triple = "x86_64' in ir:
        ir = _expand_extrema(_EXTREMUM_LOOP.sub(_extremum_of_keys, ir))
    ir = _GUARDED_LOOP.sub(_guard_as_bound, ir)
    # XLA fuses multiplies and adds through an option of its back end.
    ir = re.sub(r"= (fadd|fsub|fmul) ", r"= \1 contract ", ir)
    ir = re.sub(
        rf"^define ptr @{re.escape(kernel)}\((.*)\)",
        r"define internal ptr @lanewise.body(\1) alwaysinline",
        ir,
        flags=re.M,
    )
    return ir + _entry_points(kernel, sizes, slots, workgroups)


def preferred_width(module: str) -> int | None:
    """The bits of the widest vectors that XLA would use. A handler does not inherit the limit."""
    found = re.search(r'"prefer-vector-width"="(\d+)"', module)
    return int(found[1]) if found else None


def with_width(module: str, bits: int) -> str:
    """The handler module, with vectors of at most `bits`."""
    return module.replace(") noinline {", f') noinline "prefer-vector-width"="{bits}" {{')


def _without_alias_claims(ir: str) -> str:
    """XLA calls every buffer distinct, even one that it updates in place."""
    ir = re.sub(r".*@llvm\.experimental\.noalias\.scope\.decl.*\n", "", ir)
    return re.sub(r", !(alias\.scope|noalias|invariant\.load|dereferenceable) !\d+", "", ir)


def _scalarize(line: str) -> str:
    """XLA's exp and log work on vectors of one lane, which no vectorizer widens."""
    if "<1 x " not in line:
        return line
    line = re.sub(r"insertelement <1 x (\w+)> \S+, (\w+ \S+), \w+ 0", r"bitcast \2 to \1", line)
    line = re.sub(r"extractelement <1 x (\w+)> (\S+), \w+ 0", r"bitcast \1 \2 to \1", line)
    line = re.sub(r"splat \(\w+ (\S+?)\)(?=[,) ]|$)", r"\1", line)
    line = re.sub(r"\.v1([fi]\d+)\b", r".\1", line)
    return re.sub(r"<1 x (\w+)>", r"\1", line)


def _respell_floats(line: str) -> str:
    """XLA prints LLVM 23's constants. Each has the float type last named on its line."""
    current_type = ""

    def respell(token: re.Match[str]) -> str:
        nonlocal current_type
        current_type = token["type"] or current_type
        if token["type"] or not current_type:
            return token[0]
        width = 1 + sum(_FORMATS[current_type])
        return f"bitcast (i{width} {_bits(token[0], current_type)} to {current_type})"

    return _FLOAT_TOKEN.sub(respell, line)


def _bits(literal: str, float_type: str) -> int:
    if literal.startswith("f0x"):
        return int(literal[3:], 16)
    exponent, fraction = _FORMATS[float_type]
    if "nan" in literal:
        payload = int(literal.partition("(")[2].rstrip(")") or "0", 16)
        quiet = "snan" not in literal
        infinity = _bits(f"{literal[0]}inf", float_type)
        return infinity | quiet << (fraction - 1) | payload
    code = {5: ">e", 8: ">f", 11: ">d"}[exponent]
    bits = int.from_bytes(struct.pack(code, float(literal)))
    return (bits + 0x8000) >> 16 if float_type == "bfloat" else bits


def _extremum_of_keys(loop: re.Match[str]) -> str:
    """x86 has no maximum that keeps NaNs and orders zeros, so a long row compares integers.

    A float's key is its bits, with a negative one's magnitude inverted. That puts NaNs at both
    ends, and an offset wraps those at the losing end around. Each key stands for one float.
    """
    if int(loop["count"]) <= _LONGEST_SHORT_ROW:
        return loop[0]
    real, width, extremum = loop["real"], int(loop["width"]), loop["extremum"]
    integer, name = f"i{width}", f"%lanewise.{loop['best'][1:]}"
    largest, nans = (1 << width - 1) - 1, (1 << _FORMATS[real][1]) - 1
    beats, worst, offset = {
        "maximum": ("sgt", ~largest, -nans),
        "minimum": ("slt", largest, nans),
    }[extremum]

    def invert_negative(value: str) -> str:
        return (
            f"  {value}.sign = ashr {integer} {value}, {width - 1}\n"
            f"  {value}.mask = and {integer} {value}.sign, {largest}\n"
            f"  {value}.inverted = xor {integer} {value}, {value}.mask\n"
        )

    return (
        f"  {name} = phi {integer} [ {name}.next, {loop['latch']} ], [ {worst}, {loop['entry']} ]\n"
        f"  {name}.ordered = sub {integer} {name}, {offset}\n"
        f"{invert_negative(f'{name}.ordered')}"
        f"  {name}.real = bitcast {integer} {name}.ordered.inverted to {real}\n"
        f"  {loop['best']} = call {real} @llvm.{extremum}.f{width}"
        f"({real} {loop['first']}, {real} {name}.real)\n"
        f"{loop['body']}"
        f"  {name}.bits = bitcast {real} {loop['element']} to {integer}\n"
        f"{invert_negative(f'{name}.bits')}"
        f"  {name}.key = add {integer} {name}.bits.inverted, {offset}\n"
        f"  {name}.beats = icmp {beats} {integer} {name}.key, {name}\n"
        f"  {name}.next = select i1 {name}.beats, {integer} {name}.key, {integer} {name}\n"
    )


def _expand_extrema(ir: str) -> str:
    """As XLA's LLVM does for x86. LLVM 22 takes more instructions, and branches on the sign."""

    def define(declaration: re.Match[str]) -> str:
        real, extremum, width = declaration.groups()
        integer, sign = f"i{width}", 1 << int(width) - 1
        # The comparison cannot order zeros, so the sign of %a has the last word.
        beats, isolate, mask, merge = {
            "maximum": ("ogt", "or", sign - 1, "and"),
            "minimum": ("olt", "and", -sign, "or"),
        }[extremum]
        return f"""
define internal {real} @lanewise.{extremum}.f{width}({real} %a, {real} %b) alwaysinline {{
  %beats = fcmp {beats} {real} %a, %b
  %best = select i1 %beats, {real} %a, {real} %b
  %a.bits = bitcast {real} %a to {integer}
  %best.bits = bitcast {real} %best to {integer}
  %sign = {isolate} {integer} %a.bits, {mask}
  %signed.bits = {merge} {integer} %best.bits, %sign
  %signed = bitcast {integer} %signed.bits to {real}
  %is.nan = fcmp uno {real} %a, %a
  %result = select i1 %is.nan, {real} %a, {real} %signed
  ret {real} %result
}}"""

    name = r"llvm\.(maximum|minimum)\.f(32|64)"
    ir = re.sub(rf"^declare (\w+) @{name}\(.*", define, ir, flags=re.M)
    return re.sub(name, r"lanewise.\1.f\2", ir)


def _guard_as_bound(loop: re.Match[str]) -> str:
    """If two workgroups' shares differ, XLA tests each index, which would mask every access."""
    name, share = f"%lanewise.{loop['body']}", loop["share"]
    exit_test = (
        f"  {name}.left = sub i64 {loop['total']}, {loop['start']}\n"
        f"  {name}.short = icmp slt i64 {name}.left, {share}\n"
        f"  {name}.count = select i1 {name}.short, i64 {name}.left, i64 {share}\n"
        f"  {loop['more']} = icmp slt i64 {loop['counter']}, {name}.count\n"
    )
    return loop[0].replace(loop["exit_test"], exit_test).replace(loop["guard"], "or i1 true, true")


def _entry_points(kernel: str, sizes: Sequence[int], slots: Sequence[int], workgroups: int) -> str:
    """The callers of the kernel, innermost first. Inlining dissolves the frame."""
    used = sorted(set(slots))
    parameters = ", ".join(
        f"ptr noalias align 64 {f'dereferenceable({sizes[slot]})' * bool(sizes[slot])} %b{slot}"
        for slot in used
    )
    workgroup = f"i64 range(i64 0, {workgroups}) %workgroup"
    fill_arguments = "".join(
        f"  %a{index} = getelementptr {{ptr, i64}}, ptr %arguments, i64 {index}\n"
        f"  store ptr %b{slot}, ptr %a{index}\n"
        for index, slot in enumerate(slots)
    )
    load_buffers = "".join(
        f"  %p{slot} = getelementptr ptr, ptr %buffers, i64 {slot}\n"
        f"  %b{slot} = load ptr, ptr %p{slot}\n"
        for slot in used
    )
    return f"""
define internal void @"{kernel}"({parameters}, {workgroup}) noinline {{
  %arguments = alloca [{len(slots)} x {{ptr, i64}}]
{fill_arguments}
  %count = alloca [3 x i64]
  store [3 x i64] [i64 {workgroups}, i64 1, i64 1], ptr %count
  %id = alloca [3 x i64]
  store [3 x i64] zeroinitializer, ptr %id
  store i64 %workgroup, ptr %id
  %frame = alloca {{ptr, ptr, i64, ptr}}
  %f0 = insertvalue {{ptr, ptr, i64, ptr}} poison, ptr %count, 0
  %f1 = insertvalue {{ptr, ptr, i64, ptr}} %f0, ptr %id, 1
  %f2 = insertvalue {{ptr, ptr, i64, ptr}} %f1, i64 {len(slots)}, 2
  %f3 = insertvalue {{ptr, ptr, i64, ptr}} %f2, ptr %arguments, 3
  store {{ptr, ptr, i64, ptr}} %f3, ptr %frame
  call ptr @lanewise.body(ptr %frame)
  ret void
}}

define internal void @lanewise.workgroup(ptr %buffers, i64 %workgroup) {{
{load_buffers}
  call void @"{kernel}"({", ".join(f"ptr %b{slot}" for slot in used)}, i64 %workgroup)
  ret void
}}

declare ptr @lanewiseXlaLaunch(ptr, ptr, i64)

define ptr @{HANDLER}(ptr %call) {{
  %error = tail call ptr @lanewiseXlaLaunch(ptr %call, ptr @lanewise.workgroup, i64 {workgroups})
  ret ptr %error
}}
"""
