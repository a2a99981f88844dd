"""The errors that users meet, and the checks that word them."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A user's mistake. The message names the cause and the fix; the command exits with 2."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`, with the nearest match."""
    names = sorted(known)
    close = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Known: {', '.join(names) or 'none'}.")


def as_known(name: str, known: Iterable[str]) -> str:
    """`name` in the letter case of the one known name that it matches; otherwise as it is."""
    matches = [other for other in known if other.casefold() == name.casefold()]
    return matches[0] if len(matches) == 1 else name


def check_format_version(found: object, newest: int, where: object) -> None:
    """Refuse a stored file that this release cannot be sure to read whole."""
    if type(found) is not int or found < 1:
        raise InputError(f"{where} has no valid format_version; irg-bench did not write it.")
    if found > newest:
        raise InputError(
            f"{where} has format version {found}, and this irg-bench reads up to {newest}. "
            "Upgrade irg-bench to open it."
        )
