"""Whether a Programmer's `DONE` ends the episode, or comes with a last step.

Either mistake would turn a win into a loss, so a message that could be both is asked for again.
"""

import re

from irg_bench.games import done

# Also in a numbered or bulleted list.
_ORDER = re.compile(
    r"(?:^|[\n.!,;:)*•-]|\b(?:then|now|and|please|finally))[ *]{0,3}"
    r"(?:put|place|add|stack|position|lay|build|move|remove|take|replace|undo|clear|top"
    r"|finish(?: it| off){0,2} with)"
    r"\**(?:\(| \**(?:an?|the|one|two|another|it|that|your|red|green|blue|yellow)\b)"
    r"|\b(?:goes|belongs) (?:on|in|at|to)\b|\bone (?:last|more) (?:piece|step)\b",
    re.IGNORECASE,
)
_PIECE = re.compile(r"\b(?:washer|nut|screw|bridge)", re.IGNORECASE)
_CHECKED = re.compile(r"\bmatches\b|[✓✔✅]", re.IGNORECASE)
_READ = 2000


def ends(said: str) -> bool:
    """The best reading of a message that is not asked for again."""
    return done.says_done(said) and not _ORDER.search(said[-_READ:])


def is_mixed(said: str) -> bool:
    """Whether it says DONE beside words that may be a check of the board, or may be a step."""
    if not done.says_done(said):
        return False
    said = said[-_READ:]
    if _ORDER.search(said):
        return bool(_CHECKED.search(said))
    return bool(_PIECE.search(said)) or done.is_mixed(said) or not done.is_done(said)
