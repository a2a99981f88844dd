"""Players that mix good, wrong and unusable replies, as a function of the request alone."""

import json
import random
import re

import numpy as np

from irg_bench import Reply
from tests import exact_toys, toys

UNUSABLE = ("", "<think>Hm.", "DONE", "Looks good. DONE", "?!", Reply("Thinking", stop="length"))
FATAL = (Reply("No.", stop="refusal"), Reply(stop="context_overflow"))


def pixels(target, rendering):
    return 100 - np.abs(np.asarray(target, float) - np.asarray(rendering, float)).mean() / 2.55


def describer(request):
    return toys.describe(request) + " and more" * random.Random(request.seed).randrange(20)


def programmer(request):
    return "DONE" if toys.turn_of(request) > 2 else "Put a red washer at row 2, column 3."


def matcher(request):
    rng = random.Random(request.seed)
    target = int(re.findall(r"[Tt]arget (\d+)", request.messages[-1].text)[-1])
    if rng.random() > 0.7:
        return json.dumps({"utterance": "Is it large?", "selections": []})
    # It may change its mind about the first target, so that the score can fall.
    chosen = {number: rng.randrange(1, 13) for number in (1, target)}
    selections = [{"target": t, "candidate": c, "confidence": 50} for t, c in chosen.items()]
    return json.dumps({"utterance": "", "selections": selections})


GOOD = {
    "describer": describer,
    "generator": toys.draw,
    "programmer": programmer,
    "robot": exact_toys.robot,
    "director": lambda request: "Yes, it is.",
    "matcher": matcher,
}


def erratic(role, rate):
    def reply(request):
        rng = random.Random(f"erratic {request.seed}")
        if rng.random() < rate:
            return rng.choice(FATAL if rng.random() < 0.1 else UNUSABLE)
        return GOOD[role](request)

    return reply


def roll(env, policy, **reset):
    """Play one episode. Returns its requests, its rewards and the last `info`."""
    request, info = env.reset(**reset)
    requests, rewards = [], []
    while request is not None:
        requests.append(request)
        request, reward, terminated, _, info = env.step(policy(request))
        assert terminated == (request is None)
        rewards.append(reward)
    return requests, rewards, info
