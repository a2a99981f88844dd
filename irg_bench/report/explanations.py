"""Why a rendering lost points, for the report and the board's episode page."""

from collections.abc import Sequence

from markupsafe import Markup

from irg_bench.intervals import balanced_mean, grouped
from irg_bench.judges.judge import Label, Verdict
from irg_bench.report.formatting import number
from irg_bench.scoring.summary import Scored

_LEAST_POINTS = 0.5
_LABELS_IN_VIEW = 3

# Styles are inline, so that any page can hold the markup.
_BOX = Markup('<div class="why" style="margin:4px 0;font-size:12px;line-height:1.4">{}</div>')
_BAR = Markup(
    '<div style="display:flex;justify-content:space-between;gap:8px;margin-top:1px;padding:0 4px;'
    'background:linear-gradient(90deg,#d55e0038 {share:.0f}%,#8881 0)">'
    '<span>{group}</span> <span style="white-space:nowrap">−{points}</span></div>'
)
_LINE = Markup('<div dir="auto">{}</div>')
_MORE = Markup("<details><summary>{} more</summary>{}</details>")


def lost_points(verdict: Verdict) -> list[tuple[str, float]]:
    """Return the groups that cost half a point or more, largest first."""
    lost = [(group, points) for group, points in verdict.lost.items() if points >= _LEAST_POINTS]
    return sorted(lost, key=lambda part: -part[1])


def label_errors(verdict: Verdict) -> list[str]:
    """Return one line for each wrong, missing or invented label, with the wrong ones first."""
    labels = sorted(verdict.labels, key=lambda label: (not label.target, not label.found))
    return [_label_error(label) for label in labels]


def explanation_html(verdict: Verdict) -> Markup:
    """Return the lost points and label errors as escaped HTML. Empty if the judge gave none."""
    bars = [
        _BAR.format(group=group, points=number(points), share=points)
        for group, points in lost_points(verdict)
    ]
    lines = [_LINE.format(error) for error in label_errors(verdict)]
    if len(lines) > _LABELS_IN_VIEW + 1:
        rest = lines[_LABELS_IN_VIEW:]
        lines[_LABELS_IN_VIEW:] = [_MORE.format(len(rest), Markup().join(rest))]
    return _BOX.format(Markup().join(bars + lines)) if bars or lines else Markup()


def mean_lost_points(episodes: Sequence[Scored]) -> dict[str, float]:
    """Return each group's mean loss on final renderings, with categories weighted equally."""
    finals = [(s.episode.category, lost) for s in episodes if (lost := _final_losses(s))]
    groups = dict.fromkeys(group for _, lost in finals for group in lost)
    return {
        group: balanced_mean(grouped((c, lost.get(group, 0)) for c, lost in finals)) or 0.0
        for group in groups
    }


def _final_losses(scored: Scored) -> dict[str, float]:
    drawn = [turn.image for turn in scored.episode.turns if turn.image in scored.verdicts]
    return dict(scored.verdicts[str(drawn[-1])].lost) if drawn else {}


def _label_error(label: Label) -> str:
    if not label.found:
        return f"Missing “{label.target}”"
    if not label.target:
        return f"Invented “{label.found}”"
    return f"Wrong: “{label.found}” for “{label.target}”"
