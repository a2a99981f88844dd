import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from dataset_builder import judge_cases, redrawings
from dataset_builder.categories import CATEGORIES
from irg_bench.images import image_hash, png_bytes
from irg_bench.judges import Verdict, get_judge
from irg_bench.judges.cases import Case, read_cases
from irg_bench.judges.check import check_cases
from irg_bench.judges.official import fit, measures
from irg_bench.judges.official.parameters import MEASURES, PROXY_NOTE
from irg_bench.judges.official.solver import MeasuredCase, MeasuredVotes, solve
from irg_bench.judges.triplets import Triplet
from tests.judges.figures import disc


@pytest.fixture
def few_cases(monkeypatch):
    """The real cases, but so few that a fit takes seconds."""
    monkeypatch.setattr(
        judge_cases, "make_cases", lambda seed, *_: judge_cases.lone_shapes(seed, 1)
    )


def test_a_fit_on_real_votes_repeats_resumes_and_is_a_judge(
    irg, shared_data, tmp_path, few_cases, monkeypatch
):
    source = shared_data / "human" / "dot_patterns.tar.gz"
    options = ("judge", "fit", "--preferences", source, "--limit", 2, "--out")
    result = irg(*options, tmp_path / "first.json")
    assert result.exit_code == 0, result.stderr
    assert "2 of dot_patterns" in result.stdout
    assert "reproduces" not in result.stdout
    with monkeypatch.context() as patch:
        patch.setattr(measures, "measure", None)
        assert irg(*options, tmp_path / "second.json").exit_code == 0
    first, second = (get_judge(str(tmp_path / f"{name}.json")) for name in ("first", "second"))
    assert (first.name, first.note) == ("fitted:first", PROXY_NOTE)
    assert first.version == second.version != get_judge("irg").version
    near, far = first.score(disc(0.3, 0.3), [disc(0.32, 0.3), disc(0.7, 0.7, "blue")])
    assert near.score > far.score


@pytest.mark.parametrize(
    ("name", "message"),
    [("kept.json", "exists"), ("judge.txt", "cannot name a judge"), ("a b.json", "cannot name")],
)
def test_a_fit_refuses_a_bad_destination_before_any_work(irg, tmp_path, name, message):
    (tmp_path / "kept.json").write_text("mine")
    result = irg("judge", "fit", "--preferences", tmp_path / "unread", "--out", tmp_path / name)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert (tmp_path / "kept.json").read_text() == "mine"


@pytest.mark.parametrize(("heeded", "ignored"), [("subject", "balance"), ("balance", "subject")])
def test_the_votes_decide_which_measure_matters(heeded, ignored):
    rng, columns = np.random.default_rng(0), [MEASURES.index(heeded), MEASURES.index(ignored)]
    a, b, far = np.zeros((3, 300, len(MEASURES)))
    a[:, columns], b[:, columns], far[:, columns] = *rng.random((2, 300, 2)), 1
    share = special.expit(6 * (b - a)[:, columns[0]])
    case = MeasuredCase("generated", {"faithful": far[0] * 0, "wrong": far[0]})
    terms, _ = solve([MeasuredVotes(a, b, share, np.ones(300))], [case])
    points = {name: sum(t.points for t in terms if t.measure == name) for name in (heeded, ignored)}
    assert points[heeded] > 5 * points[ignored]


@pytest.mark.parametrize(
    ("source", "count", "agreeing", "kept"),
    [
        ("votes_0a1b2c3d", 120, True, False),
        ("votes_0a1b2c3d", 120, False, True),
        ("votes_0a1b2c3d", 20, True, True),
        ("nights", 120, True, True),
    ],
)
def test_the_proxy_note_goes_only_on_held_out_evidence(source, count, agreeing, kept):
    target, near, far = map(png_bytes, (disc(0.3, 0.3), disc(0.32, 0.3), disc(0.7, 0.7)))
    one = Triplet(
        **{"reference": target, "a": near, "b": far, "source": source, "category": "", "group": ""},
        votes_a=3 * agreeing,
        votes_b=3 * (not agreeing),
        split="test",
    )
    votes = [replace(one.swapped() if n % 2 else one, group=str(n)) for n in range(count)]
    measurer = fit.Measurer(lambda status: None)
    cases = fit.measure_cases(measurer, judge_cases.lone_shapes(1, 1))
    train = replace(one, split="train", votes_a=3, votes_b=0)
    assert (fit.fit("mine", [train, *votes], cases, measurer).note == PROXY_NOTE) == kept


@pytest.fixture
def tables(tmp_path):
    for name, image in {"r": (0.3, 0.3), "near": (0.32, 0.3), "far": (0.7, 0.7)}.items():
        disc(*image).save(tmp_path / f"{name}.png")
    (tmp_path / "mine.csv").write_text(
        "reference,a,b,votes_a,votes_b,category\n"
        "r.png,near.png,far.png,4,0,easy\nnear.png,far.png,r.png,3,1,contrary\n"
    )
    (tmp_path / "probes.csv").write_text("reference,faithful,wrong\nr.png,near.png,far.png\n")
    return ("--preferences", tmp_path / "mine.csv", "--probe-table", tmp_path / "probes.csv")


@pytest.mark.parametrize("judge", ["irg", "ssim"])
def test_check_reports_votes_by_category_and_probes(irg, tables, judge):
    options = ("judge", "check", "--judge", judge, "--probes", 0, *tables)
    found = json.loads(irg(*options, "--json").stdout)
    votes = found["votes"]["mine"]
    assert (votes["split"], votes["accuracy"]["value"]) == ("all", 0.5)
    accuracies = {name: part["accuracy"]["value"] for name, part in votes["by_category"].items()}
    assert accuracies == {"easy": 1, "contrary": 0}
    assert votes["rater_agreement"]["value"] == 0.75
    assert found["probes"]["table"]["comparisons"]["faithful_beats_wrong"]["value"] == 1
    result = irg(*options)
    assert result.exit_code == 0
    assert "contrary" in result.stdout
    assert (PROXY_NOTE in result.stdout) == (judge == "irg")


def test_check_keeps_to_the_test_split_of_a_source_that_irg_was_fitted_on(irg, shared_data):
    source = shared_data / "human" / "dot_patterns.tar.gz"
    options = ("--judge", "ssim", "--probes", 0, "--limit", 3, "--preferences", source, "--json")
    votes = json.loads(irg("judge", "check", *options).stdout)["votes"]["dot_patterns"]
    assert (votes["split"], votes["triplets"]) == ("test", 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--probes", 0), "nothing to check"), (("--seed", 1), "fitted on the probes of seed 1")],
)
def test_a_check_that_would_show_nothing_is_refused(irg, options, message):
    result = irg("judge", "check", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_tie_fails_a_probe_and_a_missing_score_is_counted():
    class Indifferent:
        name, version, note = "indifferent", "1", ""

        def score(self, target, renderings):
            return [Verdict(50 if image.width == 512 else None, "small") for image in renderings]

    wrongs = (disc(0.7, 0.7), disc(0.7, 0.7, side=64))
    cases = [
        Case("mine", "c", "", disc(0.3, 0.3), {"faithful": disc(0.32, 0.3), "wrong": wrong})
        for wrong in wrongs
    ]
    found = check_cases(Indifferent(), cases, lambda status: None)["mine"]
    figure = found["comparisons"]["faithful_beats_wrong"]
    assert (figure["value"], figure["count"], found["unscored"]) == (0, 1, 1)


def test_fresh_cases_cover_every_family_with_labels_apart(monkeypatch):
    # Charts are slow to draw, and the probes' own tests cover every category.
    monkeypatch.setattr(judge_cases, "CATEGORIES", {"geometry": CATEGORIES["geometry"]})
    cases = list(judge_cases.make_cases(2, 1, "test"))
    families = {"generated", "labels", "arrows", "lone_shape", "redrawn", "photo"}
    assert {case.family for case in cases} == families
    assert all((case.kind == "label") == (case.family == "labels") for case in cases)
    assert {case.category for case in cases if case.family == "redrawn"} == set(redrawings.KINDS)
    for case in cases:
        assert image_hash(case.reference) not in map(image_hash, case.images.values())


def test_the_outside_probes_prefer_the_faithful_copy(shared_data):
    cases = itertools.islice(read_cases(shared_data / "probes" / "probes.csv"), 0, None, 30)
    few = [replace(c, images={r: c.images[r] for r in ("faithful", "wrong")}) for c in cases]
    found = check_cases(get_judge("irg"), few, lambda status: None)["table"]
    figure = found["comparisons"]["faithful_beats_wrong"]
    assert (figure["count"], figure["value"]) == (2, 1)
