"""A run as a `datasets.Dataset`, one row a turn, for users' own analysis."""

import json
from typing import Any

from irg_bench.io.progress import Progress
from irg_bench.judges.judge import Judge
from irg_bench.runs.folder import RunFolder, image_path
from irg_bench.scoring.run import score_run
from irg_bench.scoring.summary import Scored


def turn_table(folder: RunFolder, judge: Judge | None) -> Any:
    import datasets

    if judge:
        episodes = score_run(folder, judge, Progress()).episodes
    else:
        episodes = [Scored(episode, None) for episode in folder.episodes()]
    text = datasets.Value("string")
    features = datasets.Features(
        id=text,
        category=text,
        difficulty=text,
        outcome=text,
        turn=datasets.Value("int32"),
        messages=datasets.List({"role": text, "text": text}),
        data=text,
        target=datasets.Image(),
        rendering=datasets.Image(),
        score=datasets.Value("float64"),
        final_score=datasets.Value("float64"),
    )

    def file(hash: str | None) -> str | None:
        return str(image_path(folder.path, hash)) if hash else None

    rows = [
        {
            "id": scored.episode.id,
            "category": scored.episode.category,
            "difficulty": scored.episode.difficulty,
            "outcome": scored.episode.outcome,
            "turn": number,
            "messages": [{"role": role, "text": said} for role, said in turn.messages.items()],
            "data": json.dumps(turn.data),
            "target": file(pictures[0] if len(pictures) == 1 else None),
            "rendering": file(turn.image),
            "score": scored.score_at(number) if turn.image else None,
            "final_score": scored.score,
        }
        for scored in episodes
        for pictures in [scored.episode.target_images]
        for number, turn in enumerate(scored.episode.turns, 1)
    ]
    columns = {name: [row[name] for row in rows] for name in features}
    return datasets.Dataset.from_dict(columns, features)
