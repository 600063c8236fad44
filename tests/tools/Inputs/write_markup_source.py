"""Writes a C file whose comments and symbols would act as markup, or drive a terminal."""

import sys
from pathlib import Path

SOURCE = """\
// </div></style><script>document.title = "ran"</script> &lt; <!--
// Latin-1 caf\udce9, a turn of direction \u202e, an escape \x1b[2J, and 日本語
void scale(float *x, long n) __asm__("\\"><img src=x onerror=alert(1)>\\033[2J");
void callee(long) __asm__("<u>\\033[2J\\377");
void scale(float *x, long n) {
  for (long i = 0; i < n; i++)
    x[i] *= 3;
  for (long i = 0; i < n; i++)
    callee(i);
}
"""

Path(sys.argv[1]).write_bytes(SOURCE.encode(errors="surrogateescape"))
