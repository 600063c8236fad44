"""How the package gives up, and says so."""

import warnings


class FallbackWarning(UserWarning):
    """A function that was meant for Lanewise runs in plain JAX."""


class UnsupportedError(Exception):
    """A function or a kernel is left to XLA. The message says why."""


def warn(name: str, reason: str) -> None:
    # The caller is deep inside JAX, so the message names the function instead.
    warnings.warn(f"{name} runs in plain JAX: {reason}", FallbackWarning, stacklevel=1)
