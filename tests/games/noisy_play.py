"""Play with replies drawn at random, to hold every request's wording to what it was."""

import hashlib
import json
import random

from PIL import Image

from irg_bench.messages import ChatRequest, Reply

INSTRUCTIONS = [
    *("DONE", "Done.", "They match now. DONE", "Move the circle left. DONE", "", "<think>x"),
    *("The font differs, but the rest matches. DONE", "Stack a nut on it. DONE", "<p>DONE</p>"),
    *("Put a red nut at row 3, column 4.", "A red circle.", "DONE</s>", r"\textbf{DONE}"),
    *("<answer>A cat.</answer>", "<answer>DONE</answer>", "A dog.<|im_end|>"),
]
REPLIES = {
    "describer": INSTRUCTIONS,
    "programmer": INSTRUCTIONS,
    "robot": [
        *('put("nut","red",3,4)', 'put("nut","red",30,4)', 'put("blob","red",3,4)', 'put("nut",'),
        *("move(1,1,2,2)", "remove(3,4)", 'put("screw","red",3,4)\nDONE', "undo()", "Which?"),
        *('ask("which?")', "blah", "DONE", "", 'put("nut","purple",3,4)', 'put("nut","red",3)'),
    ],
    "matcher": [
        *("I choose 7", "Is it red?", "Is it number 5?", "2 or 7", "99", "4", "hmm", ""),
        '{"utterance": "Is it red?", "selections": [{"target": 1, "candidate": 2}]}',
        'If sure, I would write {"selections": [{"target": 1, "candidate": 3}]} here.',
    ],
    "director": ["Yes", "No", "maybe so", "", "It is in the second row"],
}


def transcript_hash(game, settings, episodes=12):
    """A hash of the text of every request, every turn and every outcome."""
    said, targets = [], game.load_targets(None, "dev").targets
    for seed in range(episodes):
        rng, reply = random.Random(seed), None
        play = game.play(targets[seed % len(targets)], game.settings.of(settings), seed)
        try:
            while call := play.send(reply):
                if isinstance(call.request, ChatRequest):
                    said.append([message.text for message in call.request.messages])
                    reply = Reply(rng.choice(REPLIES[call.role]))
                else:
                    said.append(call.request.prompt)
                    reply = Reply(image=Image.new("RGB", (1, 1)))
        except StopIteration as ended:
            said.append([ended.value.outcome, [[t.messages, t.data] for t in ended.value.turns]])
    return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:16]
