"""Playing a round in memory, with replies from lists, functions or the baselines."""

import dataclasses
import functools
import json
from collections import defaultdict
from dataclasses import dataclass

from irg_bench import Reply
from irg_bench.games.episode import Episode
from irg_bench.games.grounding.game import GAME
from irg_bench.images import image_hash
from irg_bench.targets.target import Target
from tests.toys import picture


@functools.cache
def release(split):
    return GAME.load_targets(None, split).targets


def small_round(key=(2, 0, 3), count=4, **more):
    """The first target is "Thing A0, which is plain"; `key` has the targets' stored places."""
    targets = [
        {"candidate": place, "description": f"Thing {'ABCDEFGHIJKL'[n]}{n}, which is plain"}
        for n, place in enumerate(key)
    ]
    spec = json.dumps({"candidates": [{}] * count, "targets": targets, **more})
    pictures = tuple(picture(n, (16, 16)) for n in range(count))
    return Target(id="small", category="things", spec=spec, load_images=lambda: pictures)


def choose(*selections, utterance=""):
    keys = ("target", "candidate", "confidence")
    listed = [dict(zip(keys, selection, strict=False)) for selection in selections]
    return json.dumps({"utterance": utterance, "selections": listed})


def ask(question):
    return choose(utterance=question)


@dataclass
class Played:
    episode: Episode
    calls: dict

    @property
    def turns(self):
        return self.episode.turns

    @property
    def measurement(self):
        return GAME.measure(self.episode, {})

    def requests(self, role):
        return [call.request for call in self.calls[role]]


def play(target, matcher=(), director="scripted", seed=0, **settings):
    """A list of replies that runs out goes on with candidate 1, or with Yes."""
    players = {
        "matcher": _player(matcher, "matcher", "Candidate: 1"),
        "director": _player(director, "director", "Yes"),
    }
    game, calls, reply = (
        GAME.play(target, GAME.settings.of(settings), seed),
        defaultdict(list),
        None,
    )
    while True:
        try:
            call = game.send(reply)
        except StopIteration as ended:
            return Played(_episode(target, ended.value), calls)
        calls[call.role].append(call)
        reply = players[call.role](call)
        reply = Reply(reply) if isinstance(reply, str) else reply


def answers(target, seed=0):
    """Each target's number in the grid, found from the pixels that the matcher is shown."""
    grid = play(target, seed=seed).requests("matcher")[0].messages[0].images[0]
    pictures = target.load_images()
    columns = grid.width // 230
    cells = [
        grid.crop((left, top, left + 224, top + 224)).tobytes()
        for place in range(len(pictures))
        for left, top in [(6 + place % columns * 230, 38 + place // columns * 262)]
    ]
    key = [item["candidate"] for item in json.loads(target.spec)["targets"]]
    return [cells.index(pictures[place].resize((224, 224)).tobytes()) + 1 for place in key]


def _player(source, role, usual):
    if isinstance(source, str):
        baseline = GAME.roles[role].baselines[source].function
        return lambda call: baseline(dataclasses.replace(call.request, facts=call.facts))
    if callable(source):
        return lambda call: source(call.request)
    replies = iter(source)
    return lambda call: next(replies, usual)


def _episode(target, ending):
    # Through JSON, as a log holds them.
    turns = [dataclasses.replace(t, data=json.loads(json.dumps(t.data))) for t in ending.turns]
    return Episode(
        id=target.id,
        category=target.category,
        difficulty=None,
        target_images=tuple(map(image_hash, target.load_images())),
        spec=target.spec,
        outcome=ending.outcome,
        reason=ending.reason,
        turns=tuple(turns),
    )
