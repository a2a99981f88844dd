"""An archive's renderings: small PNG files, of which only the pixels are read."""

from PIL.Image import Image

from irg_bench.archive.format import MAX_FILES
from irg_bench.archive.problems import Fault, Problems
from irg_bench.archive.zips import Members
from irg_bench.images import MAX_SIDE, ImageError, image_hash, load_image

# The largest rendering takes 2.1 MB with 16 bits a channel and no compression.
MAX_RENDERING_BYTES = 4_000_000
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_MOST_CHUNKS = 2000


class Renderings:
    def __init__(self, members: Members, problems: Problems) -> None:
        self._members, self._problems = members, problems
        #: The hash of each file that has been read, or None if it is not a rendering.
        self._hashes: dict[str, str | None] = {}

    def check(self, name: str) -> Image | None:
        """The picture, or None once its problem has been noted."""
        if self._hashes.get(name, "") is None:
            return None
        try:
            image = read_rendering(self._members, name)
        except Fault as fault:
            self._problems.add(name, fault)
            self._hashes[name] = None
            return None
        self._hashes[name] = image_hash(image)
        return image

    def hash_of(self, name: str) -> str | None:
        # An archive cannot hold more, so one that names more has been refused already.
        if name not in self._hashes and len(self._hashes) <= MAX_FILES:
            self.check(name)
        return self._hashes.get(name)

    def names_by_hash(self) -> dict[str, str]:
        return {hash: name for name, hash in self._hashes.items() if hash}


def read_rendering(members: Members, name: str) -> Image:
    """The one reader of an archive's pixels, for intake and for scoring. Raises `Fault`."""
    data = _pixels_only(members.read(name, MAX_RENDERING_BYTES))
    try:
        return load_image(data)
    except ImageError:
        raise Fault("The PNG file is damaged.") from None


def _pixels_only(data: bytes) -> bytes:
    """The file without text, profiles or animation, any of which can unpack to far more."""
    if not data.startswith(_SIGNATURE):
        raise Fault("This is not a PNG file. Renderings are lossless.")
    kept, at = [_SIGNATURE], len(_SIGNATURE)
    for number in range(_MOST_CHUNKS):
        kind, end = data[at + 4 : at + 8], at + 12 + int.from_bytes(data[at : at + 4])
        if end > len(data) or (kind == b"IHDR") != (number == 0):
            break
        if kind == b"IHDR":
            _check_size(int.from_bytes(data[16:20]), int.from_bytes(data[20:24]))
        if kind in _PIXEL_CHUNKS:
            kept.append(data[at:end])
        if kind == b"IEND":
            return b"".join(kept)
        at = end
    raise Fault("The PNG file is damaged.")


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise Fault(
            f"The picture is {width} × {height} pixels. Reduce it to {MAX_SIDE} on its longer side."
        )
