"""The one reader of `DONE`, for all games.

Words beside `DONE` may approve or may correct, and no word list can tell which. So the reader goes
by layout alone, and the player is asked again.
"""

import enum
import re
from collections.abc import Callable, Generator

from irg_bench.games.asking import ATTEMPTS, ask, missing_text
from irg_bench.games.game import Call
from irg_bench.games.words import BREAK, parts, undecorated
from irg_bench.messages import Reply, visible_text

BESIDE = (
    "it said DONE beside other words. If nothing is left to change, write DONE alone; "
    "otherwise give your instruction without DONE"
)


class Done(enum.Enum):
    """Where the word stands in a reply."""

    #: Nowhere, or only within a sentence: "The left half is done, now move the circle."
    ABSENT = enum.auto()
    #: In capitals, as the last word of a sentence: "The last box should read DONE".
    CLOSING = enum.auto()
    #: As a line or a sentence of its own, beside other words: "They match. Done."
    APART = enum.auto()
    #: The whole reply, however decorated.
    ALONE = enum.auto()

    @property
    def stands(self) -> bool:
        return self in (Done.APART, Done.ALONE)


def read_done(reply: str) -> Done:
    text = undecorated(reply)
    sentences = parts(text)
    if {sentence.lower() for sentence in sentences} == {"done"}:
        # A tag's attributes may be an instruction: <text x="5" y="9">Done</text>.
        return Done.APART if re.search(r"<\w++ [^<>=]*+=", reply) else Done.ALONE
    # After a comma or a colon, "Done" is as likely a label in the picture.
    if "done" in map(str.lower, sentences) or "DONE" in parts(text, f"{BREAK}|[,:]"):
        return Done.APART
    return Done.CLOSING if any(re.search(r"\sDONE$", s) for s in sentences) else Done.ABSENT


def ask_or_done(
    call: Callable[[int, str], Call], *, may_end: bool = True, final: bool = False
) -> Generator[Call, Reply, str | None]:
    """Ask as `ask` does. Return the visible reply, or None if the player says `DONE`.

    `DONE` beside other words is asked for again once, and stands if it comes apart again. Unless
    the dialogue `may_end`, `DONE` alone is unusable, and any other reply is a message. In a `final`
    reply no instruction can be followed, so `DONE` stands at once.
    """
    unclear = {Done.CLOSING} if final else {Done.CLOSING, Done.APART}
    seen: list[Done] = []

    def problem_with(reply: Reply) -> str:
        first = unclear.isdisjoint(seen)
        seen.append(done := read_done(visible_text(reply.text)))
        # Never on the last attempt, so that keeping to a style cannot lose an episode.
        if may_end and done in unclear and first and len(seen) < ATTEMPTS:
            return BESIDE
        if not may_end and done is Done.ALONE:
            return "it said DONE before anything was made"
        return missing_text(reply)

    said = visible_text((yield from ask(call, problem_with)).text)
    return None if may_end and seen[-1].stands else said
