"""Keeping keys, local paths and private endpoints out of an archive, which anyone may read.

Most of the work is done by leaving out whole fields. This is for the text that has to stay.
"""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from irg_bench.archive.format import HIDDEN, MAX_NAME
from irg_bench.io.secrets import REMOVED, without_secrets

_LONGEST_OPTION = 2000

_REST = r"""[^\s"'<>]*"""
_PRIVATE_HOST = (
    r"(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\]|[\w-]+(?![\w.-])"
    r"|[\w.-]{1,200}\.(?:local|internal|lan|corp|intranet|huggingface\.cloud|azure\.com)\b"
    r"|[\w.-]{1,200}:\d{2,5})"
)
_LOCAL_ROOTS = "home|Users|root|tmp|var|mnt|media|opt|srv|data|scratch|work|workspace|models"
_PATH = rf"(?<![\w/.+~-])(?:/(?:{_LOCAL_ROOTS})/|~/[.a-zA-Z]|[A-Z]:[\\/]+(?i:{_LOCAL_ROOTS})[\\/])"
# A reply is the evidence, so only what cannot be part of a description is taken from it.
_IN_PROSE = re.compile(rf"(?:\b(?:https?|wss?)://{_PRIVATE_HOST}|\bfile://|{_PATH}){_REST}")
_ADDRESS = re.compile(
    rf"(?:\b[a-zA-Z][a-zA-Z\d+]{{1,15}}://|\blocalhost\b|\b\d{{1,3}}(?:\.\d{{1,3}}){{3}}\b"
    rf"|\b[\w-]+\.[\w.-]*[a-z]:\d{{2,5}}\b|\b[\w.-]+\.(?:local|internal|lan|corp)\b){_REST}"
)
_RANDOM = re.compile(r"\b(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{24,}\b")
_ABSOLUTE = re.compile(r"[/\\]|~|\.\.?[/\\]|[A-Za-z]:[/\\]")
_RELATIVE = re.compile(r"\S*\\\S*|\S+/\S+/\S*|\S+/\S+\.[a-z]{2,11}")
_PRIVATE_OPTION = re.compile(
    r"(?:^|_)(?:(?:api|access|auth)?(?:key|token)|secrets?|passw(?:or)?d|auth|authorization"
    r"|credentials?|cookies?|headers?|signature|session|user(?:name)?|email|account|tenant"
    r"|project|organi[sz]ation|metadata|url|uri|host(?:name)?|endpoint|proxy|api_base)(?:_id)?$"
)


def public_text(text: str, run: Path) -> str:
    """Prose without keys, private addresses, or paths such as those of this machine."""
    for folder in (run.absolute(), Path.cwd(), Path.home()):
        if len(folder.parts) > 2 and str(folder) in text:
            text = re.sub(re.escape(str(folder)) + _REST, REMOVED, text)
    return _IN_PROSE.sub(REMOVED, without_secrets(text))


def public_name(name: str) -> str:
    """`backend:model`, where a model given by its path keeps its last name and an address none."""
    backends = re.match(r"(?:[a-z]{2,}:(?!//))*", name)
    prefix = backends[0] if backends else ""
    model = name.removeprefix(prefix)
    if _ABSOLUTE.match(model) or "\\" in model:
        model = PurePosixPath(model.replace("\\", "/")).name
    model = _IN_PROSE.sub(REMOVED, _ADDRESS.sub(REMOVED, without_secrets(model)))
    return " ".join(HIDDEN.sub(" ", prefix + model).split())[:MAX_NAME]


def public_options(value: Any, run: Path) -> Any:
    """Options as JSON, with their decoding settings intact."""
    if isinstance(value, dict):
        return {
            public_options(name, run): REMOVED if _is_private(name) else public_options(item, run)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [public_options(item, run) for item in value]
    if not isinstance(value, str):
        return value
    if len(value) > 2 and (_ABSOLUTE.match(value) or _RELATIVE.fullmatch(value[:_LONGEST_OPTION])):
        return REMOVED
    text = public_text(value, run)[:_LONGEST_OPTION]
    return HIDDEN.sub(" ", _RANDOM.sub(REMOVED, _ADDRESS.sub(REMOVED, text)))


def public_versions(value: Any, run: Path) -> Any:
    """As options, but commits and hashes of weights are what these are for."""
    if isinstance(value, dict):
        return {name: public_versions(item, run) for name, item in value.items()}
    if isinstance(value, str) and re.fullmatch(r"[0-9a-f]{7,64}", value):
        return without_secrets(value)
    return public_options(value, run)


def _is_private(name: str) -> bool:
    words = re.sub(r"[^a-z\d]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    decoding = re.search(r"(?:eos|bos|pad|stop|start)_token", words)
    return not decoding and bool(_PRIVATE_OPTION.search(words))
