"""Replaces the times that a probed program measured: set_ticks.py ENTRIES=TICKS...

Each argument gives the time of the regions that were entered that often.
"""

import os
import re
import struct
import sys
from pathlib import Path

# The words of RegionCounts, in src/feedback/Counts.h.
TICKS, IDLE_TICKS, BUCKETS, WORDS = 7, 8, 9, 9 + 2 * 128

probe = re.search(r'probe="([^"]*)"', os.environ.get("LANEWISE_OPTIONS", ""))
if probe:
    ticks = dict(map(int, item.split("=")) for item in sys.argv[1:])
    layout, path = struct.Struct(f"{WORDS}Q"), Path(probe[1])
    regions = [list(words) for words in layout.iter_unpack(path.read_bytes())]
    for words in regions:
        entries = sum(words[BUCKETS::2])
        if entries in ticks:
            assert words[TICKS] > 0, "the probe did not time this loop"
            words[TICKS], words[IDLE_TICKS] = ticks[entries], 0
    path.write_bytes(b"".join(layout.pack(*words) for words in regions))
