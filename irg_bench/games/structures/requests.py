"""What each role is shown, worded by the files in `prompts/`."""

from collections.abc import Sequence

from PIL.Image import Image

from irg_bench.games.asking import ATTEMPTS
from irg_bench.games.episode import Turn
from irg_bench.games.prompts import Prompts
from irg_bench.games.structures.board import Board
from irg_bench.games.structures.record import Failure
from irg_bench.games.structures.settings import StructuresSettings
from irg_bench.games.structures.views import as_text, show
from irg_bench.messages import Message

#: How often the Robot may try again after a failed reply.
RETRIES = 3
# A reply may be a megabyte long, and would be copied into every later request.
_LONGEST_JOINED = 20_000


def opening(prompts: Prompts, target: Board, settings: StructuresSettings) -> Message:
    """For the role that sees the target."""
    role = "alone" if settings.alone else "programmer"
    closing = prompts(f"{role}_{_length(settings)}", max_turns=settings.max_turns)
    return _user(
        prompts(role),
        prompts("rules"),
        prompts("moves") if settings.alone else "",
        *(prompts(f"view_{view}") for view in settings.view.split("+") if view != "text"),
        prompts("target"),
        *show(target, settings.view),
        closing,
    )


def with_target(
    prompts: Prompts,
    first: Message,
    turns: Sequence[Turn],
    board: Board,
    settings: StructuresSettings,
) -> list[Message]:
    """The dialogue of the role that sees the target. Only the latest board is in it."""
    own = "robot" if settings.alone else "programmer"
    messages = [first]
    for number, turn in enumerate(turns, 1):
        heard = (
            [prompts("made")]
            if settings.alone
            else _quoted(prompts, "robot", turn.messages["robot"])
        )
        now: list[str | Image] = []
        if number == len(turns):
            left = settings.max_turns - number
            ending = prompts(
                f"{'alone' if settings.alone else own}_next" if left else "last", left=left
            )
            label = prompts("own_board" if settings.alone else "robot_board")
            now = [label, *show(board, settings.view), ending]
        messages += [Message("assistant", (turn.messages[own],)), _user(*heard, *now)]
    return messages


def without_target(
    prompts: Prompts,
    turns: Sequence[Turn],
    instruction: str,
    board: Board,
    settings: StructuresSettings,
) -> list[Message]:
    """The Robot's dialogue. This function is never given the target, so the Robot cannot be."""
    start = [prompts(name) for name in ("robot", "rules", "moves", f"robot_{_length(settings)}")]
    messages = []
    for turn in turns:
        messages.append(_user(*start, *_quoted(prompts, "programmer", turn.messages["programmer"])))
        messages.append(Message("assistant", (turn.messages["robot"],)))
        start = []
    now = f"{prompts('own_board')}\n{as_text(board)}"
    heard = _quoted(prompts, "programmer", instruction)
    return [*messages, _user(*start, now, *heard, prompts("robot_next"))]


def asked_again(
    prompts: Prompts, messages: Sequence[Message], attempt: int, problem: str
) -> list[Message]:
    again = prompts("again", problem=problem, attempt=attempt + 1, attempts=ATTEMPTS)
    return [*messages[:-1], _user(*messages[-1].content, again if problem else "")]


def retries(
    prompts: Prompts, failures: Sequence[Failure], settings: StructuresSettings
) -> list[Message]:
    may_ask = not settings.alone and not settings.single_turn
    messages = []
    for retry, failure in enumerate(failures, 1):
        told = prompts("failed", problem=failure.reason, retry=retry, retries=RETRIES)
        # Providers refuse an empty message.
        messages.append(Message("assistant", (failure.said or "(no answer)",)))
        messages.append(_user(told, prompts("failed_ask") if may_ask else ""))
    return messages


def _length(settings: StructuresSettings) -> str:
    return "single" if settings.single_turn else "many"


def _quoted(prompts: Prompts, role: str, said: str) -> list[str]:
    return [prompts(f"{role}_said"), said]


def _user(*parts: str | Image) -> Message:
    """Neighbouring texts are joined here, since chat templates put nothing between them."""
    content: list[str | Image] = []
    for part in parts:
        last = content[-1] if content else None
        if (
            isinstance(part, str)
            and isinstance(last, str)
            and len(last) + len(part) < _LONGEST_JOINED
        ):
            content[-1] = last + ("\n" if last.endswith(":") else "\n\n") + part if part else last
        elif part != "":
            content.append(part)
    return Message("user", tuple(content))
