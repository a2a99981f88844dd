"""PP-OCRv6's text detector and recogniser, from the hash-checked files in the rapidocr package.

None of rapidocr's code is imported, so nothing is downloaded and OpenCV is not loaded.
"""

import functools
import threading
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

import numpy as np
import onnxruntime
from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.judges.official.filters import Maps
from irg_bench.judges.weights import check_weights

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
SHA256 = {
    DETECTOR: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
    RECOGNISER: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
}
#: The height of the strips that the recogniser reads.
STRIP_HEIGHT = 48
#: Wider batches are no faster, and their output takes 9 kB a column.
_BATCH_COLUMNS = 768
_REINSTALL = 'Run: pip install --force-reinstall --no-deps "rapidocr==3.10.0"'
_loading = threading.Lock()


def detect(image: Image) -> Maps:
    """Each pixel's probability of lying in a line of text. Sides must be multiples of 32."""
    return _run(DETECTOR, [image])[0, 0]  # type: ignore[no-any-return]


def recognise(strips: Sequence[Image]) -> Iterator[tuple[int, Maps]]:
    """Each strip's index, and for every 8 columns of it, the probabilities of `alphabet()`.

    Strips of one width share a batch. None is padded, so no reading depends on its neighbours.
    """
    for width in sorted({strip.width for strip in strips}):
        indices = [index for index, strip in enumerate(strips) if strip.width == width]
        size = max(_BATCH_COLUMNS // width, 1)
        for batch in (indices[at : at + size] for at in range(0, len(indices), size)):
            yield from zip(batch, _run(RECOGNISER, [strips[i] for i in batch]), strict=True)


@functools.cache
def alphabet() -> list[str]:
    """The recogniser's characters. The first is "", for a step between characters."""
    listed = _session(RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.splitlines(), " "]


def _run(name: str, images: Sequence[Image]) -> Maps:
    with _loading:
        session = _session(name)
    blue_first = np.array([*map(np.asarray, images)], np.float32).transpose(0, 3, 1, 2)[:, ::-1]
    return session.run(None, {"x": blue_first / 127.5 - 1})[0]  # type: ignore[no-any-return]


@functools.cache
def _session(name: str) -> onnxruntime.InferenceSession:
    path = _locate(name)
    check_weights(path, SHA256[name], _REINSTALL)
    options = onnxruntime.SessionOptions()
    # One thread, so that no sum depends on the machine.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every width of strip
    options.log_severity_level = 3
    gpu = "CUDAExecutionProvider"
    first = [(gpu, {"use_tf32": 0})] if gpu in onnxruntime.get_available_providers() else []
    return onnxruntime.InferenceSession(path, options, [*first, "CPUExecutionProvider"])


def _locate(name: str) -> Path:
    try:
        path = Path(str(metadata.distribution("rapidocr").locate_file(f"rapidocr/models/{name}")))
        path.stat()
    except (metadata.PackageNotFoundError, OSError):
        raise InputError(f"The judge needs {name} from rapidocr 3.10. {_REINSTALL}") from None
    return path
