"""Rule-based baseline players."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from irg_bench.errors import InputError
from irg_bench.games.grounding.baselines import siglip
from irg_bench.games.grounding.baselines.claims import Truth
from irg_bench.games.grounding.baselines.grammar import utterance
from irg_bench.games.grounding.baselines.statements import asked_about, familiar, read
from irg_bench.games.grounding.hints import content_words
from irg_bench.games.grounding.replies import Move, Selection
from irg_bench.games.grounding.rounds import read_round, shuffled
from irg_bench.games.grounding.settings import GroundingSettings
from irg_bench.games.grounding.utterances import UNCLEAR, leak, verdict
from irg_bench.games.grounding.vocabulary import Context, Values, contexts
from irg_bench.messages import ChatRequest, Reply
from irg_bench.players.player import Baseline
from irg_bench.targets.target import Target

_WORDS = {True: "Yes", False: "No", None: UNCLEAR}
_OPEN = re.compile(
    r"\b(?:what|how|why|describe)\b|\btell me\b"
    r"|(?:^|[.,?] ?|\band )(?:in |on )?(?:which|where)\b"
)
_FOR_MORE = re.compile(r"\b(?:describe|description|more|overall|details?|looks? like\W*$)")
_FOR_THE_REST = re.compile(
    r"\b(?:else|besides|(?:apart|aside) from|other than|in addition to|except"
    r"|(?:other|additional|further|distinguishing|distinctive) (?:\w+ )?"
    r"(?:features?|details?|attributes?|traits?|characteristics?))\b"
)
# Yes to "doesn't it have a bow?" could mean either.
_NEGATIVE_QUESTION = re.compile(r"\b(?:is|are|does|do|has)n't (?:it|the|there|its|they)\b")
_DENIAL = re.compile(r"\b(?:no|not|without|never|or|unlike|than)\b|n[’']t\b")
_CANNOT_WRITE = (
    "it is a script, and reads out the stored descriptions. For model-written ones, "
    "give --director a model."
)


def director(request: ChatRequest) -> str | Reply:
    """Answers from the target's attributes, or failing those its description. It sees no image."""
    facts = request.facts
    if facts["question"] is None:
        return Reply(facts["description"], warnings=(_CANNOT_WRITE,))
    context, text = contexts().get(facts["context"]), facts["question"]
    question = " ".join(utterance(text).sentences)
    open_ended = question.count("?") > 1 or bool(_OPEN.search(question))
    truth: Truth = None
    if not open_ended and not _NEGATIVE_QUESTION.search(question):
        if context:
            truth = read(context, text).holds(facts["attributes"])
        else:
            truth = _says(facts["description"], question) or None
    if facts["yes_or_no"]:
        return _WORDS[truth]
    told = context.phrases(facts["attributes"], asked_about(context, text)) if context else ""
    for_more = _FOR_MORE.search(question) or (not context and _OPEN.search(question))
    if truth is None and (_FOR_THE_REST.search(text.lower()) or (for_more and not told)):
        return UNCLEAR if leak(facts["description"]) else str(facts["description"])
    if not (context and told):
        return f"{_WORDS[truth]}."
    # "Yes" is no answer to "is it round or square?".
    which = open_ended or (" or " in question and truth is not False)
    if which and (truth or familiar(context, text)):
        return f"It has {told}."
    if truth is None:
        # Or "it has a red bow" would seem to answer "is the bow made of silk?".
        return f"{UNCLEAR}. What I can tell you is that it has {told}."
    return f"{_WORDS[truth]}. It has {told}."


def _says(description: str, question: str) -> bool:
    """Whether a clause of the description has the question's words, together and not denied."""
    asked = " ".join(content_words(question))
    clauses = re.split(r"[,;.!?]", description.lower())
    plain = (f" {' '.join(content_words(c))} " for c in clauses if not _DENIAL.search(c))
    return bool(asked) and any(f" {asked} " in clause for clause in plain)


def matcher(request: ChatRequest) -> str:
    """Reads the candidates' attributes in place of the grid, and asks what halves those left."""
    facts = request.facts
    context = contexts()[facts["context"]]
    left = _best_fits(context, facts)
    if facts["may_ask"] and (question := _halving(context, facts, left)):
        return Move(question).to_json()
    return _choose(facts, left[shuffled(len(left), request.seed)[0]], 100 / len(left))


def _best_fits(context: Context, facts: Mapping[str, Any]) -> list[int]:
    """The numbers that least contradict the director; among them, those not yet taken."""

    def misfit(number: int, values: Values) -> tuple[int, bool]:
        against = 0
        for question, said in facts["exchanges"]:
            against += read(context, said).truths(values).count(False)
            if question and (answer := verdict(said)) in ("Yes", "No"):
                against += _WORDS[read(context, question).holds(values)] != answer
        return against, number in facts["chosen"].values()

    misfits = {n: misfit(n, values) for n, values in enumerate(facts["candidates"], 1)}
    least = min(misfits.values())
    return [number for number, found in misfits.items() if found == least]


def _halving(context: Context, facts: Mapping[str, Any], left: Sequence[int]) -> str:
    asked = {question for question, _ in facts["exchanges"]}
    smaller_half = {}
    for phrase in (p for attribute in context.attributes for p in attribute.phrases.values()):
        statement = read(context, question := f"Does it have {phrase}?")
        fits = sum(bool(statement.holds(facts["candidates"][number - 1])) for number in left)
        if question not in asked and 0 < fits < len(left):
            smaller_half[question] = min(fits, len(left) - fits)
    return max(smaller_half, key=smaller_half.__getitem__, default="")


def guess(request: ChatRequest) -> str:
    """Any candidate, at once, with the confidence of chance."""
    count = len(request.facts["candidates"])
    return _choose(request.facts, shuffled(count, request.seed)[0] + 1, 100 / count)


def retrieve(request: ChatRequest) -> str:
    """The candidate that SigLIP finds nearest to the opening. It never asks or revises."""
    chances = siglip.chances(request.facts["exchanges"][0][1], request.facts["pictures"])
    return _choose(request.facts, chances.index(max(chances)) + 1, 100 * max(chances))


def _choose(facts: Mapping[str, Any], number: int, confidence: float) -> str:
    return Move("", (Selection(facts["target"], number, round(confidence, 1)),)).to_json()


def _check_director(targets: Sequence[Target], settings: GroundingSettings) -> None:
    if not settings.questions or not (lacking := _lacking_attributes(targets)):
        return
    problem = f"The scripted director answers from attributes, and {lacking}, so it"
    if settings.protocol == "none":
        raise InputError(
            f"{problem} could never say No. Give --director a model, or use --protocol static."
        )
    warnings.warn(
        f"{problem} can only confirm or repeat a description, which lowers the matcher's score. "
        "Give --director a model.",
        stacklevel=2,
    )


def _check_matcher(targets: Sequence[Target], settings: GroundingSettings) -> None:
    if lacking := _lacking_attributes(targets):
        raise InputError(
            f"The scripted matcher reads the candidates' attributes, and {lacking}. "
            "Give --matcher a model, siglip or random."
        )


def _check_siglip(targets: Sequence[Target], settings: GroundingSettings) -> None:
    if settings.protocol == "none":
        raise InputError("The siglip matcher needs a description. Use it with --protocol static.")


def _lacking_attributes(targets: Sequence[Target]) -> str:
    ids = [target.id for target in targets if read_round(target.spec).context not in contexts()]
    return f"these targets have none (such as {ids[0]})" if ids else ""


DIRECTORS = {"scripted": Baseline(director, 1, check=_check_director)}
MATCHERS = {
    "scripted": Baseline(matcher, 1, check=_check_matcher),
    "random": Baseline(guess, 1),
    "siglip": Baseline(retrieve, 1, check=_check_siglip),
}
