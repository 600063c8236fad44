"""Copies a text file, adding a byte order mark and CRLF line ends."""

import sys
from pathlib import Path

source, target = map(Path, sys.argv[1:])
target.write_text(source.read_text(), encoding="utf-8-sig", newline="\r\n")
