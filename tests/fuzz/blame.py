"""Finds whose arm is at fault. LLVM's vector code often stays beside a plan, with its bugs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from compiling import NO_VECTORIZERS, Configuration
from failures import Culprit


def find_culprit(
    setup: Configuration, fails: Callable[[Configuration], bool], may_be_in_our_code: bool
) -> Culprit:
    """Takes a setup that fails, and whether the plugin's code had a part in that failure."""
    if not setup.plugin:
        return Culprit.STOCK
    stock_fails = fails(replace(setup, plugin=None))
    if may_be_in_our_code and not stock_fails:
        return Culprit.LANEWISE
    # The plugin cannot see these flags, so its arms are then the only vector code.
    ours_alone = replace(setup, flags=(*setup.flags, *NO_VECTORIZERS))
    if fails(ours_alone) and not fails(replace(ours_alone, plugin=None)):
        return Culprit.LANEWISE
    return Culprit.STOCK
