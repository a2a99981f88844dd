"""The `sketch` generator: a rule-based baseline that draws what plain English names."""

from PIL.Image import Image

from irg_bench.games.reconstruction.sketch.backdrop import Backdrop
from irg_bench.games.reconstruction.sketch.pen import Pen
from irg_bench.games.reconstruction.sketch.scene import Scene
from irg_bench.games.reconstruction.sketch.sentences import split_sentences
from irg_bench.messages import DrawRequest

#: Part of the player's identity. Raise it when the same text would give a different picture.
VERSION = 1


def draw(request: DrawRequest) -> Image:
    """Read every instruction afresh, oldest first, and draw the result."""
    sentences = split_sentences(request.instructions or (request.prompt,))
    backdrop, scene = Backdrop(), Scene(request.size)
    for sentence in sentences:
        backdrop.read(sentence.words)
        scene.read(sentence)
    pen = Pen(request.size, backdrop.colour)
    backdrop.paint(pen)
    scene.paint(pen, backdrop)
    return pen.finish()
