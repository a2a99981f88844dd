"""Naming a model's exact weights, on the Hub or in a folder, and loading just those.

source = resolve("facebook/dinov2-small")
with loading(source.name):
    from transformers import AutoModel

    model = AutoModel.from_pretrained(source.location, revision=source.commit)
    model.to(choose_device())
"""

import contextlib
import hashlib
import importlib
import json
import os
import re
import threading
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from irg_bench.errors import InputError
from irg_bench.io.files import cache_dir, digest, write_atomic
from irg_bench.io.secrets import without_secrets

_LOADING = threading.RLock()
_GATED = "it is gated. Accept its terms on its Hub page, then run `hf auth login`."
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_MODEL_SUFFIXES = frozenset(
    {".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".gguf"}
    | {".json", ".jinja", ".model", ".tiktoken", ".py"}
)
_VOCABULARIES = frozenset({"merges.txt", "vocab.txt"})
_TRAINING_STATE = re.compile(
    r"optimizer|rng_state|random_states|scaler\.|scheduler\.(pt|bin)|trainer_state|training_args"
    r"|.*_results\.json|\."
)


@dataclass(frozen=True)
class Source:
    """One version of one model. Load it with `from_pretrained(location, revision=commit)`."""

    #: A Hub id, or an absolute path.
    location: str
    commit: str | None = None
    #: The hash of a local folder's weights and configuration.
    weights: str | None = None

    @property
    def name(self) -> str:
        """What may be stored: a folder's path is private, and changes when it is moved."""
        return self.location if self.commit else Path(self.location).name

    @property
    def version(self) -> dict[str, str]:
        return {"revision": self.commit} if self.commit else {"weights": str(self.weights)}


def resolve(name: str, revision: str | None = None) -> Source:
    """What a folder or a Hub id holds now. With no network, what the Hub's cache last saw."""
    path = Path(name).expanduser().absolute()
    if path.is_dir():
        if revision:
            raise InputError(f"{name} is a local folder, which has no revision. Remove revision=.")
        return Source(str(path.resolve() if path.name == ".." else path), weights=_hash_model(path))
    if path.exists():
        raise InputError(f"{name} is a file. Give the folder that `save_pretrained` wrote.")
    if not _HUB_NAME.fullmatch(name):
        raise InputError(f"There is no folder {name}, and it is not a Hub id such as owner/model.")
    return Source(name, commit=_commit(name, revision))


def choose_device(wanted: str | None = None) -> str:
    """The device that was asked for, if it is there; otherwise the best of CUDA, MPS and CPU."""
    import torch

    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if wanted is None:
        return present[0]
    name = str(wanted).lower()
    name = {"cuda": "cuda:0", "mps:0": "mps"}.get(name, f"cuda:{name}" if name.isdigit() else name)
    if name not in present:
        raise InputError(f"This machine has no device {wanted!r}. It has: {', '.join(present)}.")
    return name


@contextlib.contextmanager
def loading(name: str, *libraries: str) -> Iterator[None]:
    """Import and load model `name` inside this: alone, quietly, and failing with `InputError`.

    `libraries` names those to quieten besides transformers. Its lazy imports and its loader
    change process-wide state, such as the default dtype.
    """
    with _LOADING, warnings.catch_warnings(action="ignore"):
        try:
            for library in ("transformers", *libraries):
                _quieten(library)
            yield
        except InputError:
            raise
        except Exception as error:  # a damaged or unsuitable checkpoint raises all kinds
            raise InputError(f"Cannot load {name}: {_explain(error)}") from error


def is_out_of_memory(error: BaseException) -> bool:
    """Whether torch ran out of memory; on the CPU and MPS it says so only in words."""
    words = re.search(r"out of memory|can't allocate memory|not enough memory", str(error), re.I)
    return isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and bool(words))


def _explain(error: BaseException) -> str:
    text = " ".join(str(error).split())
    if is_out_of_memory(error):
        return "it does not fit in memory. Try a smaller model, dtype=bfloat16 or another device."
    if any(type(cause).__name__ == "GatedRepoError" for cause in _chain(error)):
        return _GATED
    if "trust_remote_code" in text:
        return "it runs code of its own. If you have read that code, add trust_remote_code=true."
    return text[:400] or type(error).__name__


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """diffusers rewrites the Hub's errors, and keeps the original only as the context."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _quieten(library: str) -> None:
    """Keep advice and progress bars out of our own display, unless the user asked for them."""
    if f"{library.upper()}_VERBOSITY" not in os.environ:
        logs = importlib.import_module(f"{library}.utils.logging")
        logs.set_verbosity_error()
        # Its own switch would also hide the Hub's download bars, which explain a long wait.
        vars(logs)["_tqdm_active"] = False


def _commit(name: str, revision: str | None) -> str:
    from huggingface_hub import HfApi, errors, is_offline_mode

    from irg_bench.io import proxies

    proxies.use_for_hub()

    def look_up(*, offline: bool) -> str:
        return HfApi().resolve_revision(name, revision=revision, local_files_only=offline).resolved

    try:
        return look_up(offline=is_offline_mode())
    except errors.RevisionNotFoundError:
        raise InputError(f"{name} has no revision {revision!r} on the Hub.") from None
    except errors.GatedRepoError as error:
        raise InputError(f"Cannot load {name}: {_GATED}") from error
    except errors.RevisionResolutionError as error:
        why = ". Check the name, the network and HF_HUB_OFFLINE"
        if isinstance(error.__cause__, proxies.ProxyFailed):
            why = f": {error.__cause__}"
        raise InputError(
            f"{name} is not a local folder and has not been downloaded, and the Hub cannot be "
            f"reached{without_secrets(why)}."
        ) from None
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        status = getattr(getattr(error, "response", None), "status_code", 404)
        if status == 429:
            with contextlib.suppress(errors.RevisionResolutionError):
                return look_up(offline=True)
            raise InputError("The Hub is limiting requests. Wait, or `hf auth login`.") from None
        raise InputError(
            f"{name} is neither a local folder nor a model that the Hub will give you "
            f"(HTTP {status}). Check the name; for a private model, `hf auth login`."
        ) from None


def _hash_model(folder: Path) -> str:
    """Covers what loading reads, and not logs, optimiser state or checkpoints nested within."""
    try:
        parts = ["additional_chat_templates"]
        if (index := folder / "model_index.json").is_file():
            parts += json.loads(index.read_bytes())  # a pipeline keeps each part in a subfolder
        found = [*folder.iterdir(), *(file for part in parts for file in (folder / part).glob("*"))]
        hashes = {
            file.relative_to(folder).as_posix(): _hash_file(file)
            for file in found
            if (file.suffix in _MODEL_SUFFIXES or file.name in _VOCABULARIES)
            and not _TRAINING_STATE.match(file.name)
            and file.is_file()
        }
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot read the model in {folder}: {error}") from error
    if not hashes:
        raise InputError(f"{folder} holds no model. Give the folder that `save_pretrained` wrote.")
    return digest(hashes)


def _hash_file(path: Path) -> str:
    stat = path.stat()
    # Copying tools can preserve mtime, but not ctime.
    stamp = [str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
    note = cache_dir() / "weights" / digest(stamp)
    with contextlib.suppress(OSError, ValueError):
        if re.fullmatch(r"[0-9a-f]{64}", known := note.read_text()):
            return known
    # A file written a moment ago could change again within the same tick of its clock.
    settled = time.time() - stat.st_mtime > 2
    with path.open("rb") as file:
        sha = hashlib.file_digest(file, "sha256").hexdigest()
    if settled and stat.st_size > 1_000_000:
        with contextlib.suppress(OSError):
            write_atomic(note, sha.encode())
    return sha
