"""Keeps glibc from holding more memory than the work needs. With another C library, these do nothing."""

import ctypes

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before starting threads. Each would get a heap of its own, though Python runs one at a time."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """What has been freed is kept, which after large feeds is more than they ever needed at once."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
