"""The judge card's table of agreement with people: each study left out of the fit in turn.

    python benchmarks/judge_agreement.py SOURCE... [--also SOURCE] [--judge NAME]... [--split NAME]

For each SOURCE the official judge is refitted on the others and then measured on that source,
beside the standard judges on the same triplets. An --also source is measured whole, with the
shipped parameters. Differences are paired, and their intervals resample each source's groups.
"""

import argparse
from collections.abc import Mapping, Sequence

import numpy as np

from dataset_builder.preferences import load_sources
from dataset_builder.probes.judge_cases import make_cases
from irg_bench.cli.judge import FIT_PROBES
from irg_bench.judges import get_judge
from irg_bench.judges.calibration import fit
from irg_bench.judges.calibration.agreement import Judged, resampled_means
from irg_bench.judges.calibration.check import grouped, judge_triplets, sample
from irg_bench.judges.calibration.triplets import Triplet
from irg_bench.judges.official.judge import RELEASES, released

LEFT_OUT = "irg, source left out"
#: For each source, a judge's share of hits, then the same in each resample.
Shares = Mapping[str, np.ndarray]


def quietly(status: str) -> None:
    pass


def shares(judged: Sequence[Judged]) -> Shares:
    found = {}
    for seed, (source, part) in enumerate(grouped(judged, lambda j: j.triplet.source).items()):
        hits, groups = [[j.hit] for j in part], [j.triplet.group for j in part]
        found[source] = 100 * np.append(np.mean(hits), resampled_means(hits, groups, seed))
    return found


def row(name: str, columns: Sequence[np.ndarray], sign: str = "") -> str:
    cells = []
    for column in columns:
        low, high = np.quantile(column[1:], (0.025, 0.975))
        cells.append(f"{column[0]:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})")
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--also", action="append", default=[])
    parser.add_argument("--judge", action="append", default=[])
    parser.add_argument("--split", default="test")
    options = parser.parse_args()

    studies = sample(load_sources(options.sources), None)
    extra = sample(load_sources(options.also, spanning=True), None) if options.also else []
    chosen = [t for t in studies if t.split == options.split] + extra
    decided: list[Triplet] = [t for t in chosen if t.votes_a != t.votes_b]
    by_source = grouped(decided, lambda t: t.source)
    names = sorted({t.source for t in studies})
    others = sorted(by_source.keys() - set(names))

    measurer, shipped = fit.Measurer(quietly), released(RELEASES[-1]).parameters
    cases = fit.measure_cases(measurer, make_cases(fit.PROBE_SEED, FIT_PROBES, "dev"))
    left_out = []
    for source, triplets in by_source.items():
        rest = [t for t in studies if t.source != source]
        parameters = fit.fit("left-out", rest, cases, measurer) if source in names else shipped
        left_out += measurer.judge(parameters, triplets)
    results = {LEFT_OUT: left_out, f"{shipped.name}, as shipped": measurer.judge(shipped, decided)}
    for judge in map(get_judge, options.judge):
        results[judge.name] = judge_triplets(judge, decided, quietly)
        if len(results[judge.name]) < len(decided):
            raise SystemExit(f"{judge.name} left triplets unscored, so the pairing would be false.")

    table = {}
    for name, judged in results.items():
        found = shares(judged)
        mean = np.mean([found[source] for source in names], axis=0)
        table[name] = np.array([*(found[s] for s in names), mean, *(found[s] for s in others)])
    heads = [f"{source} ({len(by_source[source])})" for source in (*names, *others)]
    heads.insert(len(names), "Mean")
    print(f"| Judge | {' | '.join(heads)} |\n|---{'|---' * len(heads)}|")
    for name, columns in table.items():
        print(row(name, list(columns)))
    for name in list(table)[2:]:
        print(row(f"irg minus {name}", list(table[LEFT_OUT] - table[name]), "+"))


if __name__ == "__main__":
    main()
