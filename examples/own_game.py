"""A game in one file: a speaker names a colour, and a listener picks it from similar ones.

irg run --game python:own_game:game --out runs/colours
"""

import json
import math
import random

from PIL import Image, ImageColor
from pydantic import Field

from irg_bench import Ending, Game, Measurement, Message, Prompts, Role, Settings, Turn, chat

SIDE = 96
NAMES = {name: ImageColor.getrgb(name) for name in sorted(ImageColor.colormap)}
PROMPTS = {
    "speaker": "Describe this colour, so that a listener can pick it from similar ones.",
    "missed": "The listener picked the wrong one. Describe it in another way.",
    "listener": "The picture shows {count} colours, numbered from 1 on the left. A speaker said:\n"
    "{said}\nAlready wrong: {wrong}. Which colour is meant? Reply with its number alone.",
}


class ColourSettings(Settings):
    max_turns: int = Field(default=3, ge=1, le=10, description="Guesses a target.")


def targets(split):
    """One row a target. `spec` is the answer key, and no player sees it."""
    rng = random.Random(split)
    for number in range(20 if split == "test" else 4):
        category, spread = [("far", 80), ("close", 20)][number % 2]
        base = [rng.randint(spread, 255 - spread) for _ in "rgb"]
        colours = [tuple(c + rng.randint(-spread, spread) for c in base) for _ in range(5)]
        answer = rng.randrange(len(colours))
        images = [strip([colours[answer]]), strip(colours)]
        yield {"category": category, "images": images, "spec": {"answer": answer + 1}}


def strip(colours):
    image = Image.new("RGB", (SIDE * len(colours), SIDE))
    for place, colour in enumerate(colours):
        image.paste(colour, (SIDE * place, 0, SIDE * (place + 1), SIDE))
    return image


def rules(target, settings, seed, prompts):
    """One episode. `chat` asks a player, and asks again with the reason if `check` gives one."""
    colour, candidates = target.load_images()
    numbers = [str(n + 1) for n in range(candidates.width // SIDE)]

    def check(text):
        return "" if text.strip(" .*") in numbers else "it was not a colour's number alone"

    dialogue, turns = [Message("user", (prompts("speaker"), colour))], []
    while len(turns) < settings.max_turns:
        said = yield from chat("speaker", dialogue, turns, seed)
        heard = "\n".join([*(turn.messages["speaker"] for turn in turns), said])
        wrong = [turn.data["guess"] for turn in turns]
        question = prompts("listener", count=len(numbers), said=heard, wrong=wrong)
        asked = [Message("user", (candidates, question))]
        reply = yield from chat("listener", asked, turns, seed, check)
        guess = int(reply.strip(" .*"))
        turns.append(Turn({"speaker": said, "listener": reply}, data={"guess": guess}))
        if guess == json.loads(target.spec)["answer"]:
            return Ending("done", "The listener found it.", tuple(turns))
        dialogue += [Message("assistant", (said,)), Message("user", (prompts("missed"),))]
    return Ending("max_turns", "The guesses ran out.", tuple(turns))


def measure(episode, judged):
    """100 for a right first guess, 50 for a right second guess, and so on."""
    answer = json.loads(episode.spec)["answer"]
    right = [turn.data["guess"] == answer for turn in episode.turns] or [False]
    by_turn = tuple(100 * found / turn for turn, found in enumerate(right, 1))
    return Measurement(by_turn[-1], by_turn)


def speaker(request):
    """Says the nearest CSS colour name that it has not said yet."""
    colour = request.messages[0].images[0].getpixel((0, 0))
    said = {message.text for message in request.messages}
    return min((n for n in NAMES if n not in said), key=lambda n: math.dist(NAMES[n], colour))


def listener(request):
    """Picks the candidate nearest to the colours named, among those not yet wrong."""
    image, text = request.messages[0].images[0], request.messages[0].text
    named = [rgb for name, rgb in NAMES.items() if name in text.lower().split()]
    wrong = text.rpartition("[")[2].partition("]")[0].split(", ")
    left = [n for n in range(image.width // SIDE) if str(n + 1) not in wrong]
    distances = {n: sum(math.dist(image.getpixel((SIDE * n, 0)), c) for c in named) for n in left}
    return str(min(left, key=distances.get) + 1)


game = Game(
    name="colours",
    roles={
        "speaker": Role("chat", scripted=speaker, help="Sees one colour and describes it."),
        "listener": Role("chat", scripted=listener, help="Picks it from five."),
    },
    targets=targets,
    rules=rules,
    measure=measure,
    settings=ColourSettings,
    prompts=Prompts(PROMPTS),
    # For --dry-run: each role's calls if every turn is played, and if every reply is asked again.
    most_calls=lambda target, settings: dict.fromkeys(
        ("speaker", "listener"), (settings.max_turns, 3 * settings.max_turns)
    ),
)
