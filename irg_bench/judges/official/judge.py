"""The official judge, and any judge refitted from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL.Image import Image

from irg_bench.judges.judge import Verdict
from irg_bench.judges.official.parameters import Parameters, read_parameters

#: Every released version stays, so that its name always gives the same scores.
RELEASES = ("irg-1", "irg-2")


@dataclass(frozen=True)
class OfficialJudge:
    parameters: Parameters
    parallel = True

    @property
    def name(self) -> str:
        return self.parameters.name

    @property
    def version(self) -> str:
        return self.parameters.version

    @property
    def note(self) -> str:
        return self.parameters.note

    def score(self, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
        from irg_bench.judges.official.measures import measure

        version, verdicts = self.parameters.measures_version, []
        for image in renderings:
            found = measure(target, image, version)
            # Version 1 does not read, so its "text: 0" would mislead.
            lost = self.parameters.explain(found.values) if version > 1 else {}
            score = self.parameters.score(found.values)
            verdicts.append(Verdict(score, lost=lost, labels=found.labels))
        return verdicts

    def preference(self, a: float, b: float) -> float:
        return self.parameters.preference(a, b)


def released(name: str) -> OfficialJudge:
    return OfficialJudge(read_parameters(Path(__file__).with_name(f"{name}.json")))


def from_file(path: Path) -> OfficialJudge:
    """A refitted judge. Unless it is an official one to the last digit, it is not named as one."""
    parameters = read_parameters(path)
    is_official = any(parameters == released(name).parameters for name in RELEASES)
    name = parameters.name if is_official else f"fitted:{parameters.name}"
    return OfficialJudge(parameters.model_copy(update={"name": name}))
