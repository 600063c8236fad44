"""How the package gives up, and says so."""

import warnings


class FallbackWarning(UserWarning):
    """A function that was meant for Lanewise runs in plain JAX, or in plain Numba."""


class UnsupportedError(Exception):
    """A function or a kernel is left to its host. The message says why."""


def warn(name: str, host: str, reason: str) -> None:
    # The caller is deep inside the host, so the message names the function instead.
    warnings.warn(f"{name} runs in plain {host}: {reason}", FallbackWarning, stacklevel=1)
