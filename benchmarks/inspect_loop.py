"""The reconstruction loop as one would write it in inspect_ai, for `loopback.py` to compare with.

It sends the same dialogue and images, and keeps each rendering in the log. inspect_ai has no
image generation, so that goes through the OpenAI SDK. It counts no tokens and hashes no images.
"""

import asyncio
import base64
import io
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, get_model
from inspect_ai.solver import solver
from openai import AsyncOpenAI
from PIL import Image

targets, logs, turns, concurrency, chat_model, image_model = sys.argv[1:]
client = AsyncOpenAI()


async def draw(prompt, previous):
    options = {"model": image_model, "prompt": prompt, "size": "1024x1024"}
    if previous is None:
        drawn = await client.images.generate(**options)
    else:
        drawn = await client.images.edit(image=("last.png", previous, "image/png"), **options)
    file = base64.b64decode(drawn.data[0].b64_json)
    return await asyncio.to_thread(stored_form, file)


def stored_form(file):
    """The game shows and keeps a rendering at 512 px at most."""
    image = Image.open(io.BytesIO(file))
    image.load()
    if max(image.size) <= 512:
        return file
    buffer = io.BytesIO()
    image.resize((512, 512), Image.Resampling.LANCZOS).save(buffer, "PNG", compress_level=2)
    return buffer.getvalue()


@solver
def reconstruct():
    async def solve(state, generate):
        rendering = None
        for turn in range(1, int(turns) + 1):
            state.output = await get_model().generate(state.messages)
            if rendering:
                state.messages[-1] = ChatMessageUser(content=f"It drew rendering {turn - 1}.")
            rendering = await draw(state.output.completion, rendering)
            latest = ContentImage(
                image=f"data:image/png;base64,{base64.b64encode(rendering).decode()}"
            )
            ask = ContentText(text="Compare the latest rendering with the target, and correct it.")
            state.messages += [state.output.message, ChatMessageUser(content=[latest, ask])]
        return state

    return solve


def sample(file):
    content = [ContentText(text="Describe the target image."), ContentImage(image=str(file))]
    return Sample(input=[ChatMessageUser(content=content)], id=file.stem)


(log,) = eval(
    Task(dataset=[sample(file) for file in Path(targets).iterdir()], solver=reconstruct()),
    model=f"openai/{chat_model}",
    model_args={"responses_api": False},
    max_connections=int(concurrency),
    max_samples=int(concurrency),
    log_dir=logs,
    display="none",
    score=False,
)
sys.exit(log.error.message if log.error else 0)
