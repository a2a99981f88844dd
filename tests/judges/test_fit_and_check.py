import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from dataset_builder.categories import CATEGORIES
from dataset_builder.preferences import load_sources
from dataset_builder.probes import judge_cases, redrawings
from irg_bench.cli.judge import STUDIES
from irg_bench.images import image_hash, png_bytes
from irg_bench.judges import Verdict, get_judge
from irg_bench.judges.calibration import fit
from irg_bench.judges.calibration.cases import Case, read_cases
from irg_bench.judges.calibration.check import check_cases, sample
from irg_bench.judges.calibration.solver import COLUMNS, MeasuredCase, MeasuredVotes, solve
from irg_bench.judges.calibration.triplets import Triplet, reference_hash
from irg_bench.judges.official import measures
from irg_bench.judges.official.parameters import PROXY_NOTE
from irg_bench.report.judge_check import print_check
from tests.judges.figures import disc

pytestmark = [pytest.mark.models, pytest.mark.slow]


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
    rng, columns = np.random.default_rng(0), [COLUMNS.index(heeded), COLUMNS.index(ignored)]
    a, b, far = np.zeros((3, 300, len(COLUMNS)))
    a[:, columns], b[:, columns], far[:, columns] = *rng.random((2, 300, 2)), 1
    share = special.expit(6 * (b - a)[:, columns[0]])
    case = MeasuredCase("generated", {"faithful": far[0] * 0, "wrong": far[0]})
    terms, _ = solve([MeasuredVotes(a, b, share, np.ones(300))], [case])
    points = {name: sum(t.points for t in terms if t.measure == name) for name in (heeded, ignored)}
    # The pull towards an even blend leaves the ignored measure some points.
    assert points[heeded] > 2 * points[ignored]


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
    assert votes["single_vote_accuracy"]["value"] == (4 + 1) / 8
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


def test_check_knows_what_was_fitted_on_by_its_pixels_whatever_its_name_or_split(
    irg, tmp_path, few_cases
):
    for n, name in enumerate(["old", "new", "a", "b"]):
        disc(0.2 + n / 5, 0.3, side=64).save(tmp_path / f"{name}.png")
    disc(0.2, 0.3, side=64).save(tmp_path / "copy.bmp")
    head = "reference,a,b,votes_a,votes_b,split\n"
    (tmp_path / "first.csv").write_text(f"{head}old.png,a.png,b.png,3,0,train\n")
    later = tmp_path / "later.csv"
    later.write_text(f"{head}copy.bmp,a.png,b.png,3,0,test\nnew.png,a.png,b.png,3,0,test\n")
    judge = tmp_path / "lab.json"
    with pytest.warns(UserWarning, match="no triplets for"):
        irg("judge", "fit", "--preferences", tmp_path / "first.csv", "--out", judge)

    def check(source, *options):
        given = ("--judge", judge, "--probes", 0, "--preferences", f"mine={source}")
        return irg("judge", "check", *given, *options)

    def counts(*options):
        votes = json.loads(check(later, "--json", *options).stdout)["votes"]["mine"]
        return votes["triplets"], votes["fitted_left_out"], votes["fitted_included"]

    assert counts() == counts("--split", "test") == counts("--limit", 1) == (1, 1, 0)
    assert counts("--split", "all") == (2, 0, 1)
    assert "mine: 1 triplet(s) left out" in check(later).stdout
    assert "mine: 1 triplet(s) here are not held out" in check(later, "--split", "all").stdout
    nothing = check(tmp_path / "first.csv")
    assert (nothing.exit_code, "Nothing of mine is held out" in nothing.stderr) == (2, True)


def test_the_shipped_judge_names_the_references_of_the_train_splits_and_no_others(shared_data):
    votes = sample(load_sources([shared_data / "human" / f"{s}.tar.gz" for s in STUDIES]), None)
    train, held_out = (
        set(map(reference_hash, {t.reference for t in votes if (t.split == "train") == wanted}))
        for wanted in (True, False)
    )
    assert get_judge("irg").parameters.fitted_on.references == tuple(sorted(train))
    assert not train & held_out


def test_the_votes_table_fits_80_columns_and_shows_no_negative_zero(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    share = {"value": 0.5, "ci95": [0.1, 1]}
    part = {"triplets": 9, "accuracy": share, "rater_agreement": share, "calibration_error": 0.1}
    part["single_vote_accuracy"] = share
    part["kappa"] = {"value": -0.001, "ci95": [-0.9, -0.1]}
    whole = {"split": "all", "unscored": 0, "fitted_left_out": 0, "fitted_included": 0}
    votes = part | whole | {"by_category": {"function_graph": part, "scene": part}}
    judge = {"name": "j", "version": "1", "note": ""}
    print_check({"judge": judge, "votes": {"mine": votes}, "probabilities": "own", "probes": {}})
    shown = capsys.readouterr().out
    assert "function_graph" in shown and "-0.90 to -0.10" in shown and "-0.00" not in shown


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
    monkeypatch.setattr(judge_cases, "FRONTIER_CATEGORIES", {})
    monkeypatch.setattr(judge_cases.conventions, "KINDS", ("bars",))
    cases = list(judge_cases.make_cases(2, 1, "test"))
    families = {"generated", "labels", "arrows", "lone_shape", "redrawn", "photo"}
    families |= {"text", "programs", "dense", "sketches"}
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
