import pytest

import irg_bench
from irg_bench import InputError, Reply
from irg_bench.images import image_hash
from tests import exact_toys, toys
from tests.env import policies

pytestmark = pytest.mark.slow


def said(messages):
    return [m["content"][0]["text"] for m in messages if m["role"] == "assistant"]


def restored(row):
    """A prompt as roles, texts and pictures' hashes."""
    images = iter(row["images"])
    parts = [
        (m["role"], part["text"] or image_hash(next(images)))
        for m in row["prompt"]
        for part in m["content"]
    ]
    assert next(images, None) is None
    return parts


def as_sent(request):
    return [
        (m.role, part if isinstance(part, str) else image_hash(part))
        for m in request.messages
        for part in m.content
    ]


def scripted(*replies):
    """A player that gives these replies in turn, and the list of the requests that it got."""
    requests, left = [], iter(replies)

    def player(request):
        requests.append(request)
        return next(left)

    return player, requests


def test_a_dialogue_has_every_picture_the_used_replies_and_the_score(tmp_path):
    replies = ("<think>Hm.</think>A cat.", "", "one two three four five six", "DONE")
    describer, requests = scripted(*replies)
    run = toys.play(tmp_path, describer, limit=1, max_turns=5, budget=4)
    (row,), (episode,) = run.to_dataset(policies.pixels, format="chat"), run.episodes
    assert said(row["messages"]) == ["A cat.", "one two three four", "DONE"]
    assert [m["role"] for m in row["messages"]] == ["user", "assistant"] * 3
    shown = [*episode.target_images, *(turn.image for turn in episode.turns)]
    assert [image_hash(image) for image in row["images"]] == shown
    assert sum(p["type"] == "image" for m in row["messages"] for p in m["content"]) == 3
    assert "could not be used" not in str(row["messages"])
    assert row["score"] == run.score(policies.pixels)["score"]
    assert (row["id"], row["outcome"]) == (episode.id, "done")

    rows = run.to_dataset(None, format="prompt-completion")
    assert [restored(row) for row in rows] == [as_sent(requests[n]) for n in (0, 2, 3)]
    assert [said(row["completion"])[0] for row in rows] == said(row["messages"])
    assert (list(rows["turn"]), set(rows["score"])) == ([1, 2, 3], {None})


@pytest.mark.parametrize("ending", [[Reply("No.", stop="refusal")], ["", "", "<think>"]])
def test_a_reply_that_ended_the_episode_unused_is_left_out(tmp_path, ending):
    run = toys.play(tmp_path, scripted("A cat.", *ending)[0], limit=1)
    (row,) = run.to_dataset(None, format="chat")
    assert [m["role"] for m in row["messages"]] == ["user", "assistant"]
    assert said(row["messages"]) == ["A cat."]


def test_a_good_third_attempt_is_kept_though_the_episode_later_fails(tmp_path):
    run = toys.play(tmp_path, scripted("", "", "A cat.", Reply(stop="refusal"))[0], limit=1)
    assert said(run.to_dataset(None, format="chat")[0]["messages"]) == ["A cat."]


def test_a_forfeited_choice_is_left_out_and_later_ones_are_kept(tmp_path):
    matcher, _ = scripted(*["Hmm."] * 5, *["2"] * 20)
    options = {"game": "grounding", "split": "dev", "limit": 1, "protocol": "static"}
    run = irg_bench.play(players={"matcher": matcher}, out=tmp_path, **options)
    rows = run.to_dataset(format="prompt-completion")
    assert [said(r["completion"]) for r in rows] == [["2"]] * (len(run.episodes[0].turns) - 1)


def test_unfinished_episodes_are_left_out(tmp_path):
    run = toys.play(tmp_path, max_calls=6, concurrency=1)
    assert list(run.to_dataset(None, format="chat")["id"]) == [run.episodes[0].id]
    assert len(toys.play(tmp_path, out="none", max_calls=0).to_dataset(None, format="chat")) == 0


def test_a_robots_failed_moves_are_left_out_and_boards_are_drawn_again(tmp_path):
    def robot(request):
        if len(request.messages) == 1:
            return "put(washer, red, 99, 99)"
        return exact_toys.robot(request) if "Put" in request.messages[-1].text else "wait()"

    options = {"game": "structures", "split": "dev", "limit": 1, "view": "top-down"}
    run = irg_bench.play(players={"robot": robot}, out=tmp_path, **options)
    turns = run.episodes[0].turns
    (row,) = run.to_dataset(format="chat")
    assert said(row["messages"]) == [turn.messages["robot"] for turn in turns]
    assert "99" not in str(row["messages"])
    (row,) = run.to_dataset(format="chat", role="Programmer")
    assert said(row["messages"]) == [*(turn.messages["programmer"] for turn in turns), "DONE"]
    assert len(row["images"]) == len(turns) + 1


def test_a_matcher_has_one_dialogue_and_a_director_one_for_each_request(tmp_path):
    players = {"matcher": policies.matcher, "director": policies.GOOD["director"]}
    options = {"game": "grounding", "split": "dev", "limit": 1, "protocol": "full"}
    run = irg_bench.play(players=players, out=tmp_path, **options)
    turns = run.episodes[0].turns
    (row,) = run.to_dataset(format="chat", role="matcher")
    assert (len(said(row["messages"])), len(row["images"])) == (len(turns), 1)
    rows = run.to_dataset(format="chat", role="director")
    assert len(rows) == sum(bool(turn.messages["matcher"]) for turn in turns) > 1
    assert {len(row["messages"]) for row in rows} == {2}
    with pytest.raises(InputError, match="director or matcher"):
        run.to_dataset(format="chat")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "sharegpt"}, "Unknown format"),
        ({"format": "chat", "role": "generator"}, "Known: describer"),
        ({"role": "describer"}, "role= needs"),
    ],
)
def test_wrong_options_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        toys.play(tmp_path, limit=1).to_dataset(None, **options)
