"""Usage: print_kernels.py SEED COUNT. Prints that many of the fuzzer's kernels, as C."""

import sys
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent / "fuzz"))

from programs import generate, kernels_source
from shapes import SHAPES

seed, count = map(int, sys.argv[1:])
print(kernels_source(generate(Random(seed), list(SHAPES), count, strict_aliasing=True))[0])
