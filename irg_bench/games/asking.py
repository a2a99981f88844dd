"""The rule that all games share: an unusable reply is asked for again, with the reason."""

from collections.abc import Callable, Generator

from irg_bench.games.episode import Outcome
from irg_bench.games.game import Call
from irg_bench.messages import Reply, visible_text

ATTEMPTS = 3


class GaveUp(Exception):
    """A player refused, or gave nothing usable; the episode ends."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


def ask(
    call: Callable[[int, str], Call], problem_with: Callable[[Reply], str]
) -> Generator[Call, Reply, Reply]:
    """Yield `call(attempt, last problem)` until a reply has no problem. Raises `GaveUp`."""
    problem = ""
    for attempt in range(ATTEMPTS):
        asked = call(attempt, problem)
        reply = yield asked
        if reply.stop == "refusal":
            words = visible_text(reply.text)[:300]
            reason = f"The {asked.role} refused{_detail(reply)}. {words}"
            raise GaveUp("refused", reason.strip())
        if reply.stop == "context_overflow":  # asking again would only add to the context
            raise GaveUp("invalid", f"The {asked.role}'s context overflowed{_detail(reply)}.")
        problem = problem_with(reply)
        if not problem:
            return reply
    raise GaveUp("invalid", f"The {asked.role} gave nothing usable {ATTEMPTS} times: {problem}.")


def missing_text(reply: Reply) -> str:
    if visible_text(reply.text):
        return ""
    if reply.stop == "length":
        return f"the reply was truncated before any answer{_detail(reply)}"
    if reply.text.strip() or reply.reasoning:
        return "the reply held reasoning but no answer"
    return "the reply was empty"


def missing_image(reply: Reply) -> str:
    if reply.image is not None:
        return ""
    if reply.stop == "length":
        return f"the reply was truncated before any image{_detail(reply)}"
    return f"the reply held no image{_detail(reply)}"


def _detail(reply: Reply) -> str:
    return f" ({reply.detail[:300]})" if reply.detail else ""
