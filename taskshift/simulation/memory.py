"""Refuse at once what would not fit in memory."""

import psutil

_ALWAYS_FITS = 50e6


def require_memory(needed: float, task: str, advice: str) -> None:
    """Raise ``MemoryError`` if ``needed`` bytes are not free."""
    if needed > _ALWAYS_FITS and needed > (free := psutil.virtual_memory().available):
        raise MemoryError(
            f"{task} needs about {needed / 1e9:.3g} GB of memory, and {free / 1e9:.3g} GB is "
            f"free. Use {advice}."
        )
