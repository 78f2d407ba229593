"""Gather a server's memory into huge pages, so that it forks sooner and its forks end sooner.

Linux visits every page of a process both times. A huge page stands for 512 small ones, and a fork
that writes to it still copies only the small page that it changes. This takes up to a quarter of a
second, and then saves about 7% of each submission's time.
"""

import ctypes
from contextlib import suppress

import psutil

_MADV_COLLAPSE = 25  # since Linux 6.1

_madvise = ctypes.CDLL(None).madvise
_madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


def gather() -> None:
    """This changes only the speed, so it does not matter if Linux declines."""
    with suppress(psutil.Error, OSError):
        for region in psutil.Process().memory_maps(grouped=False):
            if region.path in ("[heap]", "[anon]") and region.perms == "rw-p":
                start, end = (int(address, 16) for address in region.addr.split("-"))
                _madvise(start, end - start, _MADV_COLLAPSE)
