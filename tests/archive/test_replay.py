"""What an archive's episodes come to, and which archives are ranked."""

import hashlib

import pytest
from PIL import Image

from irg_bench.archive import open_archive
from irg_bench.images import ImageError
from tests.archive.drafts import draws, png, says
from tests.toys import picture

# "cat" and " cat" are one GPT-2 token each.
CATS_200, CATS_300 = (" ".join(["cat"] * count) for count in (200, 300))


def pixels_hash(image):
    return hashlib.sha256(f"{image.width}x{image.height}:".encode() + image.tobytes()).hexdigest()


def turn(message, image="images/0.png"):
    return {"messages": {"describer": message}, "image": image}


def test_turns_and_outcomes_come_from_the_raw_replies(draft):
    first, second, third, fourth = draft.episodes
    first["calls"] = [says(""), says("<think>Hm.</think>A cat."), draws(), says("**Done.**")]
    second["calls"] = [says("More."), draws()] * 10
    third["calls"] = [says("A dog."), draws(None, stop="refusal")]
    fourth["calls"] = [says("")] * 3
    archive = draft.open()
    episodes = archive.episodes()
    assert [e.outcome for e in episodes] == ["done", "max_turns", "refused", "invalid"]
    assert [len(e.turns) for e in episodes] == [1, 10, 1, 0]
    assert episodes[0].turns[0].messages == {"describer": "A cat."}
    assert episodes[0].turns[0].image == pixels_hash(picture(0))
    assert archive.unranked_because == []


def test_submitted_targets_and_scores_are_ignored(draft):
    draft.header["score"] = 100
    draft.episodes[0] |= {"score": 100, "category": "easy", "target": "images/0.png"}
    draft.files["targets/cats/0.png"] = png(picture(0))
    with open_archive(draft.write(), draft.targets) as archive:
        episode = archive.episodes()[0]
        assert episode.category == "cats"
        assert archive.image(episode.target_images[0]).tobytes() == picture("cats0").tobytes()
        assert archive.image(episode.turns[0].image).tobytes() == picture(0).tobytes()
        with pytest.raises(ImageError, match="no picture"):
            archive.image("images/0.png")


def test_a_reply_over_the_budget_is_fine_if_it_was_cut(draft):
    draft.episodes[0] |= {"calls": [says(CATS_300), draws(), says("DONE")]}
    draft.episodes[0] |= {"turns": [turn(CATS_200)]}
    assert draft.open().episodes()[0].turns[0].data == {"tokens": 200, "cut": True}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"calls": [says(CATS_300), draws(), says("DONE")]}, "over the budget. Give turns"),
        (
            {"calls": [says(CATS_300), draws(), says("DONE")], "turns": [turn(CATS_300)]},
            "past the 200 tokens",
        ),
        ({"calls": [says("More."), draws()] * 11}, "with 'max_turns' after 10 turn"),
        ({"calls": [says("A."), draws(), says("DONE"), draws()]}, "with 'done' after 1 turn"),
        ({"calls": [says("A."), draws(), draws()]}, "calls[2] is by 'generator'"),
        ({"calls": [says("A."), draws()], "outcome": "done"}, "stop before the end"),
        ({"outcome": "max_turns"}, "the calls end in 'done'"),
        ({"turns": [turn("A dog.")]}, "is not the reply"),
        ({"turns": [turn("A cat.", "images/1.png")]}, "image of turn 1"),
        ({"turns": [turn("A cat.", None)]}, "image of turn 1"),
        ({"turns": [turn("A cat.")] * 2}, "2 turn(s) are given, and the calls make 1"),
        ({"turns": [{"messages": {}, "image": "images/0.png"}]}, "messages of: describer"),
    ],
)
def test_a_log_that_breaks_the_rules_is_refused(draft, change, words):
    draft.episodes[0] |= change
    refusal = draft.refusal()
    assert words in refusal
    assert refusal.startswith(f"episode {draft.episodes[0]['id']}: ")


def test_every_reason_not_to_rank_is_listed(draft):
    draft.header |= {"prompts_hash": None}
    draft.header |= {"settings": {"max_turns": 3, "budget": 500, "control": "blind"}}
    del draft.episodes[3]
    draft.episodes[1] |= {"calls": [says("A cat."), draws()], "outcome": "error"}
    draft.episodes[2] |= {"calls": []}
    archive = draft.open()
    assert [episode.outcome for episode in archive.episodes()] == ["done", "error", None]
    assert len(archive.episodes()[1].turns) == 1
    expected = ["3 of the split's 4", "2 episode(s)", "max_turns is 3", "budget is 500"]
    expected += ["control is blind", "prompts are not"]
    for reason, words in zip(archive.unranked_because, expected, strict=True):
        assert words in reason


def test_either_mode_and_any_seed_are_ranked(draft):
    draft.header |= {"settings": {"mode": "regenerate", "max_turns": 10}, "seed": 7}
    archive = draft.open()
    assert archive.unranked_because == []
    assert archive.manifest.settings["mode"] == "regenerate"


def test_an_archive_with_nothing_finished_is_refused(draft):
    for episode in draft.episodes:
        episode["calls"].pop()
    assert "nothing to score" in draft.refusal()


def test_a_baseline_is_told_by_its_name_whatever_the_archive_claims(draft):
    claim = {"baseline": True, "name": "sketch"}
    draft.header["players"] = {
        "describer": {"name": "reference", "display_name": "GPT-9", "baseline": False},
        "generator": {"name": "acme:painter", "baseline": True, "versions": claim},
    }
    archive = draft.open()
    assert archive.manifest.player_label("describer") == "reference (baseline)"
    assert archive.manifest.player_label("generator") == "acme:painter"
    assert archive.submission.names == {"describer": "GPT-9", "generator": "acme:painter"}


def test_the_content_id_survives_renaming_reordering_and_reencoding(draft):
    before = draft.open().content_id
    draft.header["players"]["describer"] = {"name": "mine", "display_name": "Mine now"}
    draft.header |= {"notes": "New!", "judge_used": "no", "settings": {"budget": 200}, "seed": 3}
    draft.files["other.png"] = png(picture(0).convert("RGBA"), compress_level=0)
    draft.episodes[0]["calls"] = [says("<think>x</think> A cat."), draws("other.png"), says("Done")]
    draft.episodes.reverse()
    assert draft.open(rename="new/{}".format).content_id == before


def test_the_content_id_changes_with_a_pixel_a_word_or_the_protocol(draft):
    ids = {draft.open().content_id}
    changed = picture(0)
    changed.putpixel((0, 0), (1, 2, 3))
    draft.files["images/0.png"] = png(changed)
    ids.add(draft.open().content_id)
    draft.episodes[0]["calls"][0] = says("A cot.")
    ids.add(draft.open().content_id)
    draft.header["settings"] = {"max_turns": 9}
    ids.add(draft.open().content_id)
    draft.header["prompts_hash"] = None
    ids.add(draft.open().content_id)
    assert len(ids) == 5


def test_transparency_goes_on_white(draft):
    draft.files["images/0.png"] = png(Image.new("P", (8, 8)), transparency=0)
    white = Image.new("RGB", (8, 8), "white")
    assert draft.open().episodes()[0].turns[0].image == pixels_hash(white)
