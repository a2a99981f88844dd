"""The lexicon against labelled corrections: python -m benchmarks.lexicon"""

from pathlib import Path

from irg_bench.compare.analysis.lexicon import KINDS, kinds_of

LETTERS = dict(zip("PNSUT", KINDS, strict=True))


def sample(name):
    file = Path(__file__).with_name("corrections") / f"{name}.tsv"
    lines = [line for line in file.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    rows = [line.split("\t") for line in lines]
    return [(text, {LETTERS[letter] for letter in letters.strip("-")}) for letters, text in rows]


def table(name):
    """As the docs print it."""
    pairs = [(kinds_of(text), labels) for text, labels in sample(name)]
    lines = ["| Kind | Labelled | Precision | Recall |", "|---|---|---|---|"]
    for kind in KINDS:
        found, labelled = (
            sum(kind in side for side in sides) for sides in zip(*pairs, strict=True)
        )
        both = sum(kind in one & other for one, other in pairs)
        lines.append(f"| {kind} | {labelled} | {both / found:.0%} | {both / labelled:.0%} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table("evaluation"))
