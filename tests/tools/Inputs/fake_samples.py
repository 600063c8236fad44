"""Usage: fake_samples.py PROGRAM OUTPUT LINE=SAMPLES... Writes what `perf script` would print."""

import re
import subprocess
import sys
from pathlib import Path

program, output = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
BASE = 0x55D000000000


def ask(*command):
    return subprocess.check_output([*command, program], text=True)


offset, start = (
    int(number, 16)
    for number in re.search(r"LOAD +(\w+) (\w+).* R E", ask("llvm-readelf", "-l")).groups()
)
rows = re.findall(r"^0x(\w+) +(\d+) ", ask("llvm-dwarfdump", "--debug-line"), re.MULTILINE)
# Of the rows at one address, the last counts.
addresses = {line: int(address, 16) for address, line in reversed(dict(rows).items())}
lines = [f"PERF_RECORD_MMAP2 7/7: [{BASE:#x}(0x9000) @ {offset:#x} fe:00 1 0]: r-xp {program}"]
for line, samples in (argument.split("=") for argument in sys.argv[3:]):
    lines += [f"  250000 cycles:u:  {BASE + addresses[line] - start:x} ({program})"] * int(samples)
output.write_text("\n".join(lines) + "\n")
build_id = re.search(r"Build ID: (\w+)", ask("llvm-readelf", "-n"))[1]
Path(f"{output}.ids").write_text(f"{build_id} {program}\n")
