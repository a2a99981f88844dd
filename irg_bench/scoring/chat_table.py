"""One role's side of a run as a `datasets.Dataset`, in the forms that TRL's trainers take."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image

from irg_bench.errors import InputError, as_known, unknown
from irg_bench.games.asking import ATTEMPTS
from irg_bench.games.episode import Episode
from irg_bench.images import image_hash, png_bytes
from irg_bench.io.files import cache_dir, write_atomic
from irg_bench.io.progress import Progress
from irg_bench.judges.judge import Judge
from irg_bench.messages import ChatRequest, Message, visible_text
from irg_bench.runs.exchanges import Exchange, exchanges
from irg_bench.runs.folder import RunFolder, image_path
from irg_bench.scoring.episodes import score_episodes
from irg_bench.scoring.summary import Scored
from irg_bench.tokens import cut_to_budget

#: Each format's columns of messages.
FORMATS = {"chat": ("messages",), "prompt-completion": ("prompt", "completion")}


@dataclass(frozen=True)
class _Move:
    """A reply that the game used."""

    turn: int
    #: The turn's first request, before any "try again".
    first: Sequence[Message]
    #: The request that this reply answered.
    answered: Sequence[Message]
    reply: Message


def chat_table(folder: RunFolder, judge: Judge | None, format: str, role: str | None) -> Any:
    """Return a row for each dialogue (`chat`) or each reply (`prompt-completion`)."""
    import datasets

    role, episodes = _chat_role(folder, role), folder.episodes()
    scored = [Scored(episode, None) for episode in episodes]
    if judge:
        load, cache = folder.image, folder.scores_path
        scored = score_episodes(folder.game, episodes, load, judge, cache, Progress())
    text = datasets.Value("string")
    chat = datasets.List({"role": text, "content": datasets.List({"type": text, "text": text})})
    features = datasets.Features(
        **dict.fromkeys(FORMATS[format], chat),
        images=datasets.List(datasets.Image()),
        **dict.fromkeys(("id", "category", "difficulty", "outcome"), text),
        turn=datasets.Value("int32"),
        score=datasets.Value("float64"),
    )
    columns: dict[str, list[Any]] = {name: [] for name in features}
    for number, episode in enumerate(episodes):
        moves = _moves(exchanges(folder, number), role, episode) if episode.finished else []
        for turn, chats in _dialogues(moves) if format == "chat" else _replies(moves):
            row = {
                **vars(episode),
                **{name: list(map(_plain, messages)) for name, messages in chats.items()},
                "images": [_file(folder, i) for c in chats.values() for m in c for i in m.images],
                "turn": turn,
                "score": scored[number].score,
            }
            for name, column in columns.items():
                column.append(row[name])
    return datasets.Dataset.from_dict(columns, features)


def _chat_role(folder: RunFolder, role: str | None) -> str:
    players = folder.manifest.players
    chatting = [name for name in players if folder.game.roles[name].kind == "chat"]
    if role is not None:
        if (role := as_known(role, chatting)) not in chatting:
            raise unknown("chat role of this run,", role, chatting)
        return role
    models = [name for name in chatting if not players[name].get("baseline")] or chatting
    if len(models) != 1:
        raise InputError(f"Say whose dialogue to export: role= takes {' or '.join(chatting)}.")
    return models[0]


def _moves(calls: Sequence[Exchange], role: str, episode: Episode) -> list[_Move]:
    """A role's calls in a row within a turn are attempts at one move, and the last one stood."""
    moves = []
    groups = [list(group) for _, group in itertools.groupby(calls, lambda c: (c.role, c.turn))]
    for attempts, following in itertools.zip_longest(groups, groups[1:]):
        first, last, turn = attempts[0], attempts[-1], attempts[0].turn
        said = visible_text(last.reply.text)
        if following:
            gave_up = following[0].given_up > last.given_up
        else:  # only these outcomes follow a move for which every attempt was unusable
            gave_up = episode.outcome in ("refused", "invalid") and (
                len(attempts) >= ATTEMPTS or last.reply.stop in ("refusal", "context_overflow")
            )
        if first.role != role or gave_up:
            continue
        assert isinstance(first.request, ChatRequest) and isinstance(last.request, ChatRequest)
        # A closing DONE is in no turn, and no budget cuts it.
        if last.request.budget and turn <= len(episode.turns):
            said = cut_to_budget(said, last.request.budget)
        reply = Message("assistant", (said,))
        moves.append(_Move(turn, first.request.messages, last.request.messages, reply))
    return moves


_Rows = Iterator[tuple[int, Mapping[str, Sequence[Message]]]]


def _replies(moves: Sequence[_Move]) -> _Rows:
    return ((move.turn, {"prompt": move.answered, "completion": [move.reply]}) for move in moves)


def _dialogues(moves: Sequence[_Move]) -> _Rows:
    """Each message stays as it was when it was answered, though later requests drop its picture.

    A request that does not carry the dialogue on, such as each of a director's, starts another.
    """
    found: list[tuple[int, list[Message]]] = []
    for move in moves:
        so_far = found.pop()[1] if found and len(move.first) > len(found[-1][1]) else []
        found.append((move.turn, [*so_far, *move.first[len(so_far) :], move.reply]))
    return ((turn, {"messages": messages}) for turn, messages in found)


def _plain(message: Message) -> dict[str, Any]:
    parts = [
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "text": None}
        for part in message.content
    ]
    return {"role": message.role, "content": parts}


def _file(folder: RunFolder, image: Image) -> str:
    """Rows name files, so that a large run fits in memory. A game's own drawings are cached."""
    file = image_path(folder.path, image_hash(image))
    if not file.exists() and not (file := image_path(cache_dir(), image_hash(image))).exists():
        write_atomic(file, png_bytes(image))
    return str(file)
