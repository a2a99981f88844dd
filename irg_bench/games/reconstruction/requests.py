"""What each role is shown, worded by the files in `prompts/`."""

from collections.abc import Sequence

from PIL.Image import Image

from irg_bench.games.asking import ATTEMPTS
from irg_bench.games.prompts import Prompts
from irg_bench.games.reconstruction.settings import ReconstructionSettings
from irg_bench.messages import ChatRequest, DrawRequest, Message, Reply


def describer_request(
    prompts: Prompts,
    target: Image,
    instructions: Sequence[str],
    latest: Image | None,
    settings: ReconstructionSettings,
    seed: int,
    attempt: int,
    problem: str,
) -> ChatRequest:
    """The dialogue so far, with the target at its start and the latest rendering at its end."""
    budget = settings.message_budget
    words = max(1, budget * 3 // 4)
    opening = prompts("opening", max_turns=settings.renderings, budget=budget, words=words)
    mode = prompts(f"mode_{settings.mode}")
    messages = [Message("user", (opening, target, prompts("describe")))]
    for turn, instruction in enumerate(instructions, 1):
        messages.append(Message("assistant", (instruction,)))
        if turn < len(instructions):
            messages.append(Message("user", (prompts("earlier", turn=turn),)))
        elif latest is None or settings.control == "blind":
            blind = prompts("blind", turn=turn, mode=mode, budget=budget)
            messages.append(Message("user", (blind,)))
        else:
            correct = prompts("correct", budget=budget)
            label = prompts("latest", mode=mode, turn=turn)
            messages.append(Message("user", (label, latest, correct)))
    if problem:
        again = prompts("again", problem=problem, attempt=attempt + 1, attempts=ATTEMPTS)
        messages[-1] = Message("user", (*messages[-1].content, again))
    return ChatRequest(messages=tuple(messages), seed=seed, budget=budget)


def generator_request(
    prompts: Prompts,
    size: tuple[int, int],
    instructions: Sequence[str],
    last: Reply | None,
    settings: ReconstructionSettings,
    seed: int,
    problem: str,
) -> DrawRequest:
    """This function is never given the target, so the generator cannot be."""
    if settings.control == "redraw":
        instructions, last = instructions[:1], None
    edited = last if settings.mode == "edit" else None
    prompt = instructions[-1]
    if edited is None and len(instructions) > 1:
        corrections = "\n".join(f"{n}. {text}" for n, text in enumerate(instructions[1:], 1))
        prompt = prompts("regenerate", description=instructions[0], corrections=corrections)
    return DrawRequest(
        prompt=prompt,
        previous=edited.image if edited else None,
        previous_text=edited.text if edited else "",
        size=size,
        seed=seed,
        instructions=tuple(instructions),
        retry_reason=problem,
    )
