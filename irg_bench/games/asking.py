"""The rule that all games share: an unusable reply is asked for again, with the reason."""

from collections.abc import Callable, Generator, Sequence

from irg_bench.games.episode import GaveUp, Turn
from irg_bench.games.game import Call, derive_seed
from irg_bench.messages import ChatRequest, Message, Reply, visible_text

ATTEMPTS = 3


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
            raise GaveUp("refused", reason.strip(), asked.turns)
        if reply.stop == "context_overflow":  # asking again would only add to the context
            reason = f"The {asked.role}'s context overflowed{_detail(reply)}."
            raise GaveUp("invalid", reason, asked.turns)
        problem = problem_with(reply)
        if not problem:
            return reply
    reason = f"The {asked.role} gave nothing usable {ATTEMPTS} times: {problem}."
    raise GaveUp("invalid", reason, asked.turns)


def chat(
    role: str,
    messages: Sequence[Message],
    turns: Sequence[Turn],
    seed: int,
    check: Callable[[str], str] = lambda text: "",
) -> Generator[Call, Reply, str]:
    """Ask a chat role, and return its reply without hidden reasoning. Use it with `yield from`.

    `check` returns why a reply cannot be used, or "". After three unusable replies, or a refusal,
    the episode ends with `turns`, the turns finished so far.
    """

    def call(attempt: int, problem: str) -> Call:
        *earlier, last = messages
        again = (f"Your reply could not be used: {problem}. Try again.",) if problem else ()
        request = ChatRequest(
            messages=(*earlier, Message(last.role, (*last.content, *again))),
            seed=derive_seed(seed, role, len(turns), attempt),
        )
        return Call(role, request, tuple(turns))

    reply = yield from ask(call, lambda r: missing_text(r) or check(visible_text(r.text)))
    return visible_text(reply.text)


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
