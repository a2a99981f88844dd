"""Keeping what was worked out from the last few images, within a fixed amount of memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from PIL.Image import Image

from irg_bench.images import image_hash

Features = TypeVar("Features")


class Recent(Generic[Features]):
    """`compute`, remembered by image content. Threads may share it."""

    def __init__(self, compute: Callable[[Image], Features], most: int) -> None:
        self._compute, self._most = compute, most
        self._kept: OrderedDict[str, Features] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, image: Image) -> Features:
        name = image_hash(image)
        with self._lock:
            if name in self._kept:
                self._kept.move_to_end(name)
                return self._kept[name]
        features = self._compute(image)
        with self._lock:
            self._kept[name] = features
            while len(self._kept) > self._most:
                self._kept.popitem(last=False)
        return features
