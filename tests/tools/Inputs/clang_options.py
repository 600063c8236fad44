"""Holds the wrapper's table of options against clang. Arguments: clang, the wrapper, its table."""

import re
import subprocess
import sys
from pathlib import Path

clang, wrapper, source = sys.argv[1:]
FLANG_ONLY = {"-J", "-Xflang", "-fintrinsic-modules-path", "-module-dir"}


def printed(*command):
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    return done.stdout + done.stderr


def takes_next_word(options):
    """Clang looks for a file of that name unless the word is a value."""
    words = [word for n, option in enumerate(options) for word in (option, f"word{n}", "x", "x")]
    Path("options.rsp").write_text("\n".join(words))
    missing = set(
        re.findall(r"no such file.*: 'word(\d+)'", printed(clang, "-###", "@options.rsp"))
    )
    return {option for n, option in enumerate(options) if str(n) not in missing}


literal = re.search(r"WithSeparateValue =(.*?);", Path(source).read_text(), re.S)[1]
table = set(literal.replace('"', " ").split())
listed = {line.split()[0] for line in printed(clang, "--autocomplete=-").splitlines() if line}
# These would end clang before it looks for files.
immediate = re.compile(
    r"--?(help|print|dump(machine|version)|version|autocomplete|config|driver-mode)"
)
options = sorted(name for name in listed | table if not re.match(r"-W|--$", name))
with_value = takes_next_word([name for name in options if not immediate.match(name)])

assert 150 < len(with_value) < 300, len(with_value)
wrong = [name for name in table - with_value - FLANG_ONLY if not immediate.match(name)]
assert not wrong, wrong
# That one hands its value back to clang as a flag.
for name in sorted(with_value - {"-Xarch_host"}):
    assert "-fpass-plugin=" in printed(wrapper, name, "-fno-vectorize", "x", "x"), name
