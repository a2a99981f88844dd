"""The requests that the voting page makes."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import asdict
from http import HTTPStatus
from pathlib import Path

from pydantic import Field

from irg_bench.errors import InputError
from irg_bench.people.server import Answer, Body, PageServer, Refused
from irg_bench.people.voting.booth import Booth, Finish, Side, Trial
from irg_bench.people.voting.study import VoteStudy, sole_writer
from irg_bench.people.voting.votes import pseudonym

_log = logging.getLogger(__name__)


class _Rater(Body):
    rater: str


class _Vote(_Rater):
    trial: str
    side: Side
    seconds: float = Field(ge=0)


class VotingSite:
    files = Path(__file__).parent / "page"

    def __init__(self, booth: Booth) -> None:
        self.booth = booth
        self.key = booth.link_key

    def get(self, route: list[str]) -> Answer:
        study = self.booth.study
        match route:
            case ["consent"]:
                return {"consent": study.design.settings.consent, "full": self.booth.is_full}
            case ["image", trial, place] if image := self.booth.images(trial).get(place):
                try:
                    return study.png(image)
                except InputError as error:
                    _log.error("%s", error)
                    raise Refused(HTTPStatus.INTERNAL_SERVER_ERROR, "A picture is lost.") from None
        return None

    def post(self, route: list[str], body: bytes) -> Answer:
        if route not in (["join"], ["next"], ["vote"]):
            return None
        try:
            step = self._step(route[0], body)
        except OSError as error:
            _log.error("Cannot write to %s: %s.", self.booth.study.path, error.strerror)
            message = "The server cannot save just now."
            raise Refused(HTTPStatus.INSUFFICIENT_STORAGE, message) from None
        return {"trial" if isinstance(step, Trial) else "finish": asdict(step)}

    def _step(self, action: str, body: bytes) -> Trial | Finish:
        booth, rater = self.booth, pseudonym(_Rater.model_validate_json(body).rater)
        if action == "join" and not booth.join(rater):
            raise Refused(HTTPStatus.CONFLICT, "That pseudonym is in use.")
        if not booth.has_joined(rater):
            raise Refused(HTTPStatus.FORBIDDEN, "Nobody has joined under that pseudonym.")
        if action == "vote":
            vote = _Vote.model_validate_json(body)
            booth.vote(rater, vote.trial, vote.side, vote.seconds)
        return booth.next(rater)


@contextlib.contextmanager
def serving(study: VoteStudy, host: str, port: int) -> Iterator[PageServer]:
    """Yield a listening server, the only one that can add to the study's votes."""
    with sole_writer(study.path):
        # Another command may have frozen it afresh before the lock was ours.
        study = VoteStudy.open(study.path)
        study.check_images()
        site = VotingSite(Booth(study))
        with PageServer(site, host, port, "Choose another --port or --host.") as server:
            yield server
