"""A game's prompts: named templates that users can list and replace."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import Formatter
from typing import Self, TypeAlias

from irg_bench.errors import InputError, as_known, unknown
from irg_bench.io.text import decode
from irg_bench.messages import MAX_MESSAGE_BYTES

#: A folder of `NAME.txt` files, or each prompt's text by name.
PromptSource: TypeAlias = str | os.PathLike[str] | Mapping[str, str]

_SUFFIX = ".txt"
_BRACES = "To write a brace itself, double it: {{ or }}."


@dataclass(frozen=True)
class Prompts:
    """Templates for `str.format`. Call it with a name and the placeholders' values."""

    standard: Mapping[str, str] = field(default_factory=dict)
    #: The user's replacements. Each differs from the standard text.
    changed: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: str | os.PathLike[str]) -> Self:
        """Return a game's standard prompts, from the `NAME.txt` files in `folder`."""
        files = sorted(Path(folder).glob(f"*{_SUFFIX}"))
        return cls({file.stem: file.read_text(encoding="utf-8").strip() for file in files})

    @property
    def texts(self) -> dict[str, str]:
        """Every template in use, by name."""
        return {**self.standard, **self.changed}

    def __call__(self, name: str, /, **values: object) -> str:
        return (self.changed.get(name) or self.standard[name]).format(**values)

    def placeholders(self, name: str) -> list[str]:
        """Return the placeholders that a replacement for this prompt may use."""
        return list(dict.fromkeys(_placeholders(self.standard[name], name)))

    def replaced(self, source: PromptSource) -> Self:
        """Return the standard prompts with those in `source` replaced. Raises `InputError`."""
        given = source if isinstance(source, Mapping) else _read_folder(Path(source).expanduser())
        files = {name + _SUFFIX: name for name in self.standard}
        texts: dict[str, str] = {}
        for key, text in given.items():
            name = as_known(str(key), [*self.standard, *files])
            name = files.get(name, name)
            if name not in self.standard:
                raise unknown("prompt file", str(key), files)
            if name in texts:
                raise InputError(f"The prompt {name}{_SUFFIX} is given twice. Remove one copy.")
            texts[name] = self._checked(name, text)
        changed = {n: text for n, text in sorted(texts.items()) if text != self.standard[n]}
        return type(self)(self.standard, changed)

    def write(self, folder: Path) -> list[Path]:
        """Write every template into `folder`, and return the files. Overwrites nothing."""
        files = {folder / (name + _SUFFIX): text for name, text in self.texts.items()}
        if there := [file for file in files if file.exists()]:
            raise InputError(f"{there[0]} exists already. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            file.write_text(text + "\n", encoding="utf-8")
        return list(files)

    def _checked(self, name: str, text: object) -> str:
        file, allowed = name + _SUFFIX, self.placeholders(name)
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"The prompt {file} has no text. Leave it out to keep the standard.")
        if len(text) > MAX_MESSAGE_BYTES:
            raise InputError(f"The prompt {file} is over the limit of 1 MB a message.")
        used = _placeholders(text, file)
        if wrong := [placeholder for placeholder in used if placeholder not in allowed]:
            raise InputError(
                f"The prompt {file} has the unknown placeholder {wrong[0][:60]}. "
                f"It may use: {', '.join(allowed) or 'none'}. {_BRACES}"
            )
        if unused := [placeholder for placeholder in allowed if placeholder not in used]:
            message = f"The prompt {file} leaves out {', '.join(unused)}, which the standard has."
            warnings.warn(message, stacklevel=1)
        return text.strip()


def _placeholders(text: str, file: str) -> list[str]:
    """Return each placeholder as written, with its braces and any conversion or format."""
    try:
        return [
            f"{{{name}{f'!{conversion}' if conversion else ''}{f':{form}' if form else ''}}}"
            for _, name, form, conversion in Formatter().parse(text)
            if name is not None
        ]
    except ValueError:
        raise InputError(f"The prompt {file} has a brace with no partner. {_BRACES}") from None


def _read_folder(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise InputError(
            f"The prompts folder {folder} {'is a file' if folder.exists() else 'does not exist'}. "
            "`irg prompts --out DIR` writes the standard prompts for you to edit."
        )
    # Editors and file managers leave hidden files and backups behind.
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.is_file()
        and not file.name.startswith((".", "~"))
        and not file.name.lower().endswith(("~", "thumbs.db", "desktop.ini"))
    ]
    if not files:
        raise InputError(f"The prompts folder {folder} has no NAME{_SUFFIX} file.")
    return {file.name: decode(file.read_bytes(), file) for file in files}
