"""A small cache of per-image results, keyed by the image's content."""

import threading
from collections.abc import Callable
from typing import TypeVar

import cachetools
from PIL.Image import Image

from irg_bench.images import image_hash

Features = TypeVar("Features")


def recent(compute: Callable[[Image], Features], most: int) -> Callable[[Image], Features]:
    """`compute`, with its `most` latest results cached. Threads may share it."""
    return cachetools.cached(cachetools.LRUCache(most), image_hash, threading.Lock())(compute)
