"""Real runs of scripted players, and scripted raters. No vote made here is a person's."""

import contextlib
import json
import threading
import urllib.error
import urllib.request

import numpy as np
from PIL import Image

import irg_bench
from irg_bench.messages import Reply
from irg_bench.people.voting.booth import Trial
from irg_bench.people.voting.site import serving

SIZE = (32, 24)


def picture(number, error=0):
    """A two-colour target. `error` rows of it are painted black."""
    image = Image.new("RGB", SIZE, (20 * number, 255 - 20 * number, 200))
    image.paste((250, 120, 250 * (number % 2)), (0, 0, 4 + 2 * number, SIZE[1]))
    image.paste("black", (0, 0, SIZE[0], error))
    return image


def make_run(out, errors, targets=12, refuses=()):
    """A run with one turn for each of `errors`, whose generator refuses some targets."""

    def secret_describer(request):
        return str(request.messages[0].images[0].getpixel((31, 23))[0] // 20)

    def secret_generator(request):
        number = int(request.instructions[0])
        if number in refuses:
            return Reply(stop="refusal")
        return picture(number, errors[len(request.instructions) - 1])

    folder = out.parent / f"targets-{targets}"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(targets):
        picture(number).save(folder / f"{number}.png")
    players = secret_describer, secret_generator
    irg_bench.play(*players, out=out, targets=folder, max_turns=len(errors), progress=False)
    return out


def closer(target, left, right):
    """The side that a rater who looks would choose."""
    a, b = (np.abs(np.asarray(x, float) - np.asarray(target)).mean() for x in (left, right))
    return "left" if a < b else "right"


def farther(*images):
    return "left" if closer(*images) == "right" else "right"


def rate(booth, rater, choose=closer, most=1000, seconds=2.0):
    """Vote until the booth has no more, or `most` times. Returns its last answer."""
    booth.join(rater)
    for _ in range(most):
        if not isinstance(step := booth.next(rater), Trial):
            return step
        hashes = booth.images(step.id).values()
        images = [Image.open(booth.study.path / "images" / f"{name}.png") for name in hashes]
        booth.vote(rater, step.id, choose(*images), seconds)
    return booth.next(rater)


def stored_votes(study):
    lines = study.votes_path.read_text().splitlines() if study.votes_path.exists() else []
    return [record for record in map(json.loads, lines) if record["event"] == "vote"]


@contextlib.contextmanager
def served(study, port=0):
    with serving(study, "127.0.0.1", port) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def fetch(url, body=None, headers=()):
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, dict(headers))) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def post(link, action, **body):
    status, data = fetch(link + action, body)
    return {"status": status, **json.loads(data)}
