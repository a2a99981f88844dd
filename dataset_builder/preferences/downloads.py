"""Downloading a study's files and linked pictures into the cache."""

import http.client
import shutil
import urllib.error
import urllib.request
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from irg_bench.errors import InputError
from irg_bench.images import MAX_BYTES, ImageError, load_image, png_bytes
from irg_bench.io.files import digest, write_atomic
from irg_bench.io.progress import Progress

_FAILURES = (OSError, ValueError, http.client.HTTPException)
_TIMEOUT, _THREADS = 60, 8
#: So many links in a row without an answer may mean that the network is down.
_OUTAGE = 20


def download(url: str, path: Path, name: str) -> None:
    """Write the file at `url` to `path`. `name` is the source that needs it."""
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT) as reply, path.open("wb") as file:
            shutil.copyfileobj(reply, file)
    except _FAILURES as error:
        raise InputError(
            f"Cannot download {url}: {error}. Try again, or fetch it yourself and give {name}=PATH."
        ) from error


def linked_pictures(links: Collection[str], folder: Path) -> dict[str, Path]:
    """Return the file of each link that works, downloading those that `folder` lacks."""
    paths = {link: folder / f"{digest(link)[:32]}.png" for link in links}
    missing = [link for link, path in paths.items() if not path.exists()]
    pool, unanswered = ThreadPoolExecutor(_THREADS), 0
    try:
        with Progress() as progress:
            for done, error in enumerate(pool.map(_fetch, missing, map(paths.get, missing)), 1):
                link = missing[done - 1]
                if not paths[link].with_suffix(".dead").exists():
                    unanswered = unanswered + 1 if error else 0
                if unanswered == _OUTAGE and not _network_works(paths):
                    raise InputError(
                        f"Cannot download pictures such as {link}: {error}. Those "
                        "downloaded so far are kept. Check the network and run the command again."
                    )
                unanswered %= _OUTAGE
                progress.update(done, len(missing), f"Tried {done} of {len(missing)} pictures")
    finally:
        pool.shutdown(cancel_futures=True)
    found = {link: path for link, path in paths.items() if path.exists()}
    if found:
        # Links that were dead among good ones are tried again, but are no sign of an outage.
        for link in paths.keys() - found.keys():
            write_atomic(paths[link].with_suffix(".dead"), b"")
    return found


def _network_works(paths: dict[str, Path]) -> bool:
    """Whether any host still answers a link that has worked."""
    by_host = {urlsplit(link).netloc: link for link, path in paths.items() if path.exists()}
    return any(_fetch(link, paths[link]) is None for link in by_host.values())


def _fetch(link: str, path: Path) -> Exception | None:
    """Keep the picture, unless the link is dead. Return the error if the network failed."""
    try:
        with urllib.request.urlopen(link, timeout=_TIMEOUT) as reply:
            picture = load_image(reply.read(MAX_BYTES + 1))
    except (urllib.error.HTTPError, ImageError):
        return None
    except _FAILURES as error:
        return error
    write_atomic(path, png_bytes(picture))
    return None
