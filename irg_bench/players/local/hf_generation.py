"""Answers a batch of chat requests, each as if it were alone: its own seed, budget and limit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers

from irg_bench.errors import InputError
from irg_bench.images import MAX_SIDE
from irg_bench.messages import ChatRequest, Message, Reply, Stop, Usage, visible_text
from irg_bench.players.backend import StopRun
from irg_bench.players.local.hf_loading import ChatModel
from irg_bench.players.local.hf_options import HfOptions
from irg_bench.players.local.resident import stop_if_exiting
from irg_bench.tokens import count_tokens


@dataclass
class _Row:
    """One reply while it is written."""

    prompt: list[int]
    most_tokens: int
    budget: int | None
    random: torch.Generator
    written: list[int] = field(default_factory=list)
    ending: tuple[Stop, str] | None = None


def check(model: ChatModel, options: HfOptions) -> None:
    """Refuse options that this model would ignore."""
    for name in options.chat_template_kwargs:
        if name not in str(model.processor.chat_template):
            raise InputError(f"The chat template of {model.name} has no variable {name!r}.")
    if options.image_splitting is not None and not _can_split(model):
        raise InputError(f"{model.name} has no image splitting. Remove image_splitting=.")
    _opening(model, options)


def generate(model: ChatModel, options: HfOptions, requests: Sequence[ChatRequest]) -> list[Reply]:
    inputs = _encode(model, options, requests)
    prompts = [
        ids[mask.bool()].tolist()
        for ids, mask in zip(inputs["input_ids"], inputs["attention_mask"], strict=True)
    ]
    room = [model.context - len(p) if model.context else options.max_tokens for p in prompts]
    if min(room) < 1:
        fitting = [request for request, left in zip(requests, room, strict=True) if left > 0]
        replies = iter(generate(model, options, fitting) if fitting else ())
        return [
            next(replies) if left > 0 else _overflow(model, len(prompt))
            for prompt, left in zip(prompts, room, strict=True)
        ]
    rows = [
        _Row(
            prompt,
            min(left, options.max_tokens),
            request.budget,
            torch.Generator().manual_seed(request.seed % 2**64),
        )
        for request, prompt, left in zip(requests, prompts, room, strict=True)
    ]
    writer = _Writer(model, options, rows)
    inputs = inputs.to(model.network.device)
    with torch.inference_mode():
        model.network.generate(
            **{
                name: value.to(model.network.dtype) if _is_float(value) else value
                for name, value in inputs.items()
            },
            max_new_tokens=max(row.most_tokens for row in rows),
            pad_token_id=model.tokenizer.pad_token_id,
            # The writer does these row by row; the library's would see padding and share a seed.
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            logits_processor=transformers.LogitsProcessorList([writer.choose]),
            stopping_criteria=transformers.StoppingCriteriaList([writer.finished]),
        )
    return [writer.reply(row) for row in rows]


class _Writer:
    """Chooses each row's next token and decides when the row ends."""

    def __init__(self, model: ChatModel, options: HfOptions, rows: list[_Row]) -> None:
        self._model, self._rows = model, rows
        self._opening = _opening(model, options)
        self._sampling = options.temperature > 0
        own = model.network.generation_config
        ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        self._ends = {*ends, model.tokenizer.eos_token_id}
        self._filters = transformers.LogitsProcessorList()
        if (penalty := options.repetition_penalty or own.repetition_penalty or 1) != 1:
            self._filters.append(transformers.RepetitionPenaltyLogitsProcessor(float(penalty)))
        if self._sampling:
            self._filters.append(transformers.TemperatureLogitsWarper(float(options.temperature)))
        if options.top_k:
            self._filters.append(transformers.TopKLogitsWarper(options.top_k))
        if options.top_p < 1:
            self._filters.append(transformers.TopPLogitsWarper(options.top_p))

    def choose(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """Scores under which the greedy choice is each row's own."""
        stop_if_exiting()
        chosen = torch.full_like(scores, -torch.inf)
        for index, row in enumerate(self._rows):
            if row.ending is None:
                row.written.append(self._next_token(row, scores[index : index + 1]))
                row.ending = self._ending(row)
            chosen[index, row.written[-1]] = 0
        return chosen

    def finished(self, input_ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
        return torch.tensor([row.ending is not None for row in self._rows], device=input_ids.device)

    def reply(self, row: _Row) -> Reply:
        stop, detail = row.ending or ("end", "")
        usage = Usage(input_tokens=len(row.prompt), output_tokens=len(row.written))
        return Reply(self._text(row), stop=stop, detail=detail, usage=usage, model=self._model.name)

    def _next_token(self, row: _Row, scores: torch.Tensor) -> int:
        if scores.isnan().any():
            raise StopRun(f"{self._model.name} computed NaN. Try dtype=bfloat16 or dtype=float32.")
        if self._filters:
            so_far = torch.tensor([row.prompt + row.written], device=scores.device)
            scores = self._filters(so_far, scores)
        if not self._sampling:
            return int(scores.argmax())
        return int(torch.multinomial(scores.softmax(-1).cpu(), 1, generator=row.random))

    def _ending(self, row: _Row) -> tuple[Stop, str] | None:
        if row.written[-1] in self._ends:
            return "end", ""
        if row.budget is not None and _past_budget(self._text(row), row.budget):
            return "end", "stopped past the budget"
        if len(row.written) >= row.most_tokens:
            return "length", f"stopped at {row.most_tokens} tokens"
        return None

    def _text(self, row: _Row) -> str:
        words = self._model.decode([token for token in row.written if token not in self._ends])
        return (self._opening + words).strip()


def _past_budget(raw: str, budget: int) -> bool:
    """Whether more text could no longer change what is left after the game's cut."""
    visible = visible_text(raw)
    # The last word may be unfinished, and may split differently when whole.
    whole_words = visible.rpartition(" ")[0]
    return count_tokens(whole_words) > budget or count_tokens(visible) > budget + 32


def _encode(model: ChatModel, options: HfOptions, requests: Sequence[ChatRequest]) -> Any:
    messages = [message for request in requests for message in request.messages]
    if not model.sees_images and any(message.images for message in messages):
        raise StopRun(
            f"{model.name} reads only text, and this role is shown images. Choose an image-text "
            "model; under svg:, add svg.show_previous=false."
        )
    settings: dict[str, Any] = {"padding": True}
    if _can_split(model):
        settings["do_image_splitting"] = _splits(model, options)
    return model.processor.apply_chat_template(
        [[_chat_message(model, message) for message in request.messages] for request in requests],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        **({"processor_kwargs": settings} if model.sees_images else settings),
        **options.chat_template_kwargs,
    )


def _chat_message(model: ChatModel, message: Message) -> dict[str, Any]:
    parts = [
        {"type": "text", "text": model.as_text(part)}
        if isinstance(part, str)
        else {"type": "image", "image": part}
        for part in message.content
    ]
    content = parts if model.sees_images else model.as_text(message.text)
    return {"role": message.role, "content": content}


def _opening(model: ChatModel, options: HfOptions) -> str:
    """The tag to put before a reply if the template has already opened a block of reasoning."""
    prompt = model.processor.apply_chat_template(
        [_chat_message(model, Message("user", ("Hello, what do you see here?",)))],
        add_generation_prompt=True,
        tokenize=False,
        **options.chat_template_kwargs,
    )
    return "" if visible_text(f"{prompt[-40:]}answer").endswith("answer") else "<think>"


def _can_split(model: ChatModel) -> bool:
    return hasattr(getattr(model.processor, "image_processor", None), "do_image_splitting")


def _splits(model: ChatModel, options: HfOptions) -> bool:
    if options.image_splitting is not None:
        return options.image_splitting
    # Where one tile holds a whole target, splitting only enlarges it, at many times the cost.
    images = model.processor.image_processor
    tile = (getattr(images, "max_image_size", None) or {}).get("longest_edge", 0)
    return bool(images.do_image_splitting and tile < MAX_SIDE)


def _is_float(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def _overflow(model: ChatModel, tokens: int) -> Reply:
    detail = f"the request has {tokens} tokens and the context holds {model.context}"
    return Reply(stop="context_overflow", detail=detail, model=model.name)
