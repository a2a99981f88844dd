"""Toy players for the games that are scored exactly. They read their requests as a model would."""

import json
import re

_STEP = re.compile(r"Put an? (\w+) ([\w ]+?) at row (\d), column (\d)")


def robot(request):
    steps = _STEP.findall(request.messages[-1].text)
    return "\n".join(f"put({s}, {c}, {row}, {column})" for c, s, row, column in steps) or "wait()"


def twin(request):
    return robot(request)


def colour_blind(request):
    return robot(request).replace(" red,", " green,")


def first_candidate(request):
    """Always sure of candidate 1, whichever target is asked for."""
    selections = [{"target": n, "candidate": 1, "confidence": 90} for n in [_target(request)]]
    return json.dumps({"utterance": "", "selections": selections})


def _target(request):
    return int(re.findall(r"[Tt]arget (\d+)", request.messages[-1].text)[-1])


def silent_director(request):
    return "Unclear"
