"""The pages that show renderings: one entry's episodes, and two entries side by side."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from irg_bench.games.episode import Episode
from irg_bench.intervals import balanced_mean, grouped, interval
from irg_bench.judges.judge import Label, Verdict
from irg_bench.report.explanations import explanation_html
from leaderboard.board import Board
from leaderboard.pages.views import notice, render
from leaderboard.ranking import Row
from leaderboard.records import EpisodeScore, Explanation

ORDERS = (
    ("As listed", ""),
    ("Worst first", "worst"),
    ("Best first", "best"),
    ("Suspected copies", "copies"),
)
_PAGE = 10

T = TypeVar("T")


def episodes(board: Board, row: Row, category: str, order: str, page: int) -> str:
    strips = [s for s in _strips(board, row) if category in ("", s["episode"].category)]
    if order == "copies":
        strips = [strip for strip in strips if strip["copy"]]
    elif order:
        strips.sort(key=lambda strip: strip["score"] or 0, reverse=order == "best")
    shown, page, pages = _page(strips, page)
    return render("episodes.html", row=row, strips=shown, page=page, pages=pages)


def comparison(board: Board, a: Row, b: Row, category: str, page: int) -> str:
    """Episodes come in the order of how far the two scores differ."""
    if a.entry.conditions.game != b.entry.conditions.game:
        return notice("These two played different games. Choose another.")
    theirs = {strip["content"]: strip for strip in _strips(board, b)}
    pairs = [
        (ours, other)
        for ours in _strips(board, a)
        if (other := theirs.get(ours["content"])) and None not in (ours["score"], other["score"])
    ]
    groups = grouped((x["episode"].category, x["score"] - y["score"]) for x, y in pairs)
    comparable = a.entry.conditions.key == b.entry.conditions.key and not (
        a.entry.unranked_because or b.entry.unranked_because
    )
    listed = [pair for pair in pairs if category in ("", pair[0]["episode"].category)]
    listed.sort(key=lambda pair: -abs(pair[0]["score"] - pair[1]["score"]))
    shown, page, pages = _page(listed, page)
    return render(
        "compare.html",
        rows=[a, b],
        shared=len(pairs),
        difference=balanced_mean(groups) if comparable else None,
        bounds=interval(groups),
        pairs=shown,
        page=page,
        pages=pages,
    )


def _page(items: Sequence[T], page: int) -> tuple[Sequence[T], int, int]:
    pages = max(1, math.ceil(len(items) / _PAGE))
    page = min(max(page, 1), pages)
    return items[(page - 1) * _PAGE : page * _PAGE], page, pages


def _why(found: Explanation | None) -> str:
    if found is None:
        return ""
    labels = tuple(Label(*label) for label in found.labels)
    return explanation_html(Verdict(None, lost=found.lost, labels=labels))


def _strips(board: Board, row: Row) -> list[dict[str, Any]]:
    contents = board.contents(row.entry)
    scores: dict[str, EpisodeScore] = {}
    copies: dict[str, int] = {}
    if row.scores:
        scores = {episode.id: episode for episode in board.episode_scores(row.scores)}
        copies = {copy.episode: copy.turn for copy in row.copies}

    def frames(number: int, episode: Episode) -> list[dict[str, Any]]:
        explanations = scores[episode.id].explanations if scores else {}
        return [
            {
                **vars(panel),
                "source": panel.image and f"/pictures/{row.entry.id}/{name}.png",
                "why": _why(explanations.get(name)) if panel.turn else "",
            }
            for frame, panel in enumerate(contents.game.presentation.view(episode))
            for name in [panel.image if isinstance(panel.image, str) else f"{number}/{frame}"]
        ]

    return [
        {
            "episode": episode,
            "score": scores[episode.id].score if scores else None,
            "by_turn": scores[episode.id].by_turn if scores else [],
            "copy": copies.get(episode.id),
            "content": contents.game.content(episode),
            "panels": frames(number, episode),
        }
        for number, episode in enumerate(contents.transcript.episodes)
    ]
