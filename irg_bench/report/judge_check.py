"""The result of `irg judge check` in the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from irg_bench.io.terminal import console, printable
from irg_bench.report.table import table

Figures = Mapping[str, Any]


def print_check(result: Figures) -> None:
    out, judge = console(), result["judge"]
    note = f", {judge['note']}" if judge["note"] else ""
    out.print(printable(f"Judge: {judge['name']} (version {judge['version']}{note})"))
    if votes := result["votes"]:
        out.print("\nAgreement with people's majority, with 95% intervals")
        columns = ("Source", "Count", "Accuracy %", "Kappa", "Error", "Raters %")
        figures = table(columns, _vote_rows(votes))
        figures.collapse_padding = True  # three intervals and a category fit in 80 columns
        out.print(figures)
        for source, part in votes.items():
            if (single := part["single_vote_accuracy"])["value"] is not None:
                out.print(printable(f"{source}: agrees with {_figure(single)} % of single votes."))
        for line in _fitted_notes(votes):
            out.print(printable(line))
        out.print("Error: calibration error. Raters: how often two people gave the same answer.")
        if result["probabilities"] != "own":
            out.print("This judge states no probabilities, so they were fitted to these votes.")
    else:
        out.print("No votes were checked. Name some with --preferences SOURCE.")
    if probes := result["probes"]:
        out.print("\nKnown-answer probes, which are not human votes")
        out.print(table(("Probes", "Count", "Holds %"), _comparison_rows(probes)))
        out.print(table(("Image", "Count", "Mean score", "Lowest", "Highest"), _score_rows(probes)))
    for name, part in [*votes.items(), *probes.items()]:
        if part["unscored"]:
            out.print(printable(f"{name}: {part['unscored']} unscored and left out. Run it again."))


def _fitted_notes(votes: Figures) -> Iterator[str]:
    why = "this judge or irg was fitted on their reference images"
    for source, part in votes.items():
        if count := part["fitted_left_out"]:
            yield f"{source}: {count} triplet(s) left out, because {why}."
        if count := part["fitted_included"]:
            yield f"{source}: {count} triplet(s) here are not held out: {why}."


def _cells(figure: Figures, times: int = 100, digits: int = 1) -> tuple[str, str]:
    """A value and its interval."""
    if figure["value"] is None:
        return "–", ""
    value, *ends = (f"{times * x:z.{digits}f}" for x in (figure["value"], *(figure["ci95"] or ())))
    return value, " to ".join(ends)


def _figure(figure: Figures) -> str:
    value, interval = _cells(figure)
    return f"{value} ({interval})" if interval else value


def _vote_rows(votes: Figures) -> Iterator[list[str]]:
    """Intervals have a row of their own, to suit a terminal of 80 columns."""
    for source, whole in votes.items():
        parts = whole["by_category"] if len(whole["by_category"]) > 1 else {}
        named = [((source, f"({whole['split']})"), whole)]
        named += [((f"  {name}", ""), part) for name, part in parts.items()]
        for name, part in named:
            error = part["calibration_error"]
            cells = [
                name,
                (str(part["triplets"]), ""),
                _cells(part["accuracy"]),
                _cells(part["kappa"], 1, 2),
                ("–" if error is None else f"{error:.3f}", ""),
                _cells(part["rater_agreement"]),
            ]
            yield from (list(row) for row in zip(*cells, strict=True) if any(row))


def _comparison_rows(probes: Figures) -> Iterator[list[str]]:
    for family, whole in probes.items():
        for comparison, figure in whole["comparisons"].items():
            yield [f"{family}: {_words(comparison)}", str(figure["count"]), _figure(figure)]
            if comparison != "faithful_beats_wrong":
                continue
            for label, parts in (("", whole["by_category"]), ("mistake: ", whole["by_mistake"])):
                for name, part in parts.items():
                    if len(parts) > 1 and (own := part["comparisons"].get(comparison)):
                        yield [f"  {label}{name}", str(own["count"]), _figure(own)]


def _score_rows(probes: Figures) -> Iterator[list[str]]:
    for family, whole in probes.items():
        for role, scores in sorted(whole["scores"].items(), key=lambda item: -item[1]["mean"]):
            figures = (f"{scores[name]:.1f}" for name in ("mean", "min", "max"))
            yield [f"{family}: {_words(role)}", str(scores["count"]), *figures]


def _words(name: str) -> str:
    return name.replace("_", " ")
