"""The vote file: who consented and how they voted, and whose votes count."""

import statistics
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from irg_bench.errors import InputError, check_format_version
from irg_bench.io.files import append_lines, read_lines
from irg_bench.people.voting.pairs import Choice
from irg_bench.people.voting.study import FINISHED, VoteStudy

FORMAT_VERSION = 1
_LONGEST_PSEUDONYM = 64


class Vote(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    pair: int = Field(ge=0)
    #: Which rendering was on the left.
    left: Literal["a", "b"]
    choice: Choice
    #: From when the pictures appeared, by the rater's browser.
    seconds: float = Field(ge=0)


#: One rater's votes by pair.
Ballot: TypeAlias = dict[int, Vote]


def pseudonym(typed: str) -> str:
    """One spelling for a name, since phones add capitals and spaces."""
    name = " ".join(unicodedata.normalize("NFKC", typed).lower().split())
    # A spreadsheet would run a name that starts with = or + as a formula.
    if not (name[:1].isalnum() and name.isprintable() and len(name) <= _LONGEST_PSEUDONYM):
        raise InputError(
            "A pseudonym starts with a letter or digit, "
            f"and has up to {_LONGEST_PSEUDONYM} characters."
        )
    return name


def record_consent(study: VoteStudy, rater: str) -> None:
    _append(study, study.votes_path, {"event": "consent", "rater": rater})


def record_vote(study: VoteStudy, rater: str, vote: Vote) -> None:
    """Returns once the vote is on disk. The caller holds `sole_writer`."""
    _append(study, study.votes_path, {"event": "vote", "rater": rater, **vote.model_dump()})


def record_finish(study: VoteStudy, rater: str) -> None:
    _append(study, study.path / FINISHED, {"event": "finish", "rater": rater})


def read_finished(study: VoteStudy) -> set[str]:
    """Return the raters who have been told that they have finished."""
    return {str(record.get("rater")) for record in read_lines(study.path / FINISHED)}


def _append(study: VoteStudy, file: Path, event: Mapping[str, Any]) -> None:
    header = {"format_version": FORMAT_VERSION, "study": study.hash}
    now = datetime.now(UTC).isoformat(timespec="seconds")
    append_lines(file, [{**header, **event, "time": now}])


def read_votes(study: VoteStudy) -> dict[str, Ballot]:
    """Every rater who has consented, with their first vote on each pair."""
    ballots: dict[str, Ballot] = {}
    for number, record in enumerate(read_lines(study.votes_path), 1):
        check_format_version(record.get("format_version"), FORMAT_VERSION, study.votes_path)
        if record.get("study") != study.hash:
            raise InputError(
                f"{study.votes_path} holds votes cast in another study, or before this one was "
                "changed. Restore the study file that the raters saw."
            )
        damaged = InputError(
            f"{study.votes_path} is damaged at record {number}. Restore it from a copy."
        )
        if not isinstance(record.get("rater"), str):
            raise damaged
        ballot = ballots.setdefault(record["rater"], {})
        if record.get("event") != "consent":
            try:
                vote = Vote.model_validate(record)
            except ValidationError:
                raise damaged from None
            if vote.pair >= len(study.design.pairs):
                raise damaged
            ballot.setdefault(vote.pair, vote)
    return ballots


def check_results(study: VoteStudy, ballot: Ballot) -> list[bool]:
    """Whether each attention check was passed. A tie fails."""
    pairs = study.design.pairs
    return [vote.choice == "a" for vote in ballot.values() if pairs[vote.pair].kind == "check"]


def exclusion(study: VoteStudy, ballot: Ballot) -> str | None:
    """Why none of this rater's votes count under the study's rule, or None."""
    rule, checks = study.design.settings, check_results(study, ballot)
    if checks and sum(checks) / len(checks) < rule.min_check_accuracy:
        return f"passed {sum(checks)} of {len(checks)} attention checks"
    pace = statistics.median(vote.seconds for vote in ballot.values()) if ballot else None
    if pace is not None and pace < rule.min_median_seconds:
        return f"took a median of {pace:.2f} s a pair"
    return None


def counted_votes(study: VoteStudy, ballots: Mapping[str, Ballot]) -> dict[int, dict[str, Choice]]:
    """For each pair that people are asked about, the choices of those who are not excluded."""
    counted: dict[int, dict[str, Choice]] = {number: {} for number in study.asked()}
    for rater, ballot in ballots.items():
        if not exclusion(study, ballot):
            for number in ballot.keys() & counted.keys():
                counted[number][rater] = ballot[number].choice
    return counted
