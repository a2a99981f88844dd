"""Scripted players that mark out the scale. They are baselines, not models."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from irg_bench.games.grounding import siglip
from irg_bench.games.grounding.hints import content_words
from irg_bench.games.grounding.replies import Move, Selection
from irg_bench.games.grounding.rounds import shuffled
from irg_bench.games.grounding.statements import Truth, asked_about, read
from irg_bench.games.grounding.utterances import UNCLEAR, leak, verdict
from irg_bench.games.grounding.vocabulary import Context, Values, contexts
from irg_bench.messages import ChatRequest, Reply
from irg_bench.players.backend import StopRun
from irg_bench.players.player import Baseline

_WORDS = {True: "Yes", False: "No", None: UNCLEAR}
_OPEN = re.compile(
    r"\b(?:what|how|where|why|describe)\b|(?:^|[.,?] ?|me )which\b|\btell me about\b"
)
_FOR_MORE = re.compile(r"\b(?:describe|description|more|else|other|details?|looks? like\W*$)")
# Yes to "doesn't it have a bow?" could mean either.
_NEGATIVE_QUESTION = re.compile(r"\b(?:is|are|does|do|has)n[’']t (?:it|the|there|its|they)\b")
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
    context, said = contexts().get(facts["context"]), facts["question"].lower()
    # In "Two of them have bows. Is it green?", only the second sentence is about the target.
    questions = [part.strip() for part in re.split(r"(?<=[.!?])", said) if part.endswith("?")]
    question = " ".join(questions) or said
    truth: Truth = None
    if (
        len(questions) < 2
        and not _OPEN.search(question)
        and not _NEGATIVE_QUESTION.search(question)
    ):
        if context:
            truth = read(context, question).holds(facts["attributes"])
        else:
            truth = _says(facts["description"], question) or None
    if facts["yes_or_no"]:
        return _WORDS[truth]
    if context and (told := context.phrases(facts["attributes"], asked_about(context, question))):
        if truth is None:
            # Or "it has a red bow" would seem to answer "is the bow made of silk?".
            unknown = not _OPEN.search(question) and len(questions) < 2
            return f"{'I cannot say. ' * unknown}It has {told}."
        # "Yes" is no answer to "is it round or square?".
        return f"{'' if truth and ' or ' in question else f'{_WORDS[truth]}. '}It has {told}."
    if truth is None and (_FOR_MORE.search(question) or (not context and _OPEN.search(question))):
        return UNCLEAR if leak(facts["description"]) else str(facts["description"])
    return f"{_WORDS[truth]}."


def _says(description: str, question: str) -> bool:
    """Whether a clause of the description has the question's words, together and not denied."""
    asked = " ".join(content_words(question))
    clauses = re.split(r"[,;.!?]", description.lower())
    plain = (f" {' '.join(content_words(c))} " for c in clauses if not _DENIAL.search(c))
    return bool(asked) and any(f" {asked} " in clause for clause in plain)


def matcher(request: ChatRequest) -> str:
    """Reads the candidates' attributes in place of the grid, and asks what halves those left."""
    facts = request.facts
    if not (context := contexts().get(facts["context"])):
        raise StopRun(
            "The scripted matcher reads the attributes of generated candidates, and these "
            "targets have none. Choose another matcher."
        )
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
    if not (opening := request.facts["exchanges"][0][1]):
        raise StopRun("The siglip matcher needs a description. Use it with --protocol static.")
    chances = siglip.chances(opening, request.facts["pictures"])
    return _choose(request.facts, chances.index(max(chances)) + 1, 100 * max(chances))


def _choose(facts: Mapping[str, Any], number: int, confidence: float) -> str:
    return Move("", (Selection(facts["target"], number, round(confidence, 1)),)).to_json()


DIRECTORS = {"scripted": Baseline(director, 1)}
MATCHERS = {
    "scripted": Baseline(matcher, 1),
    "random": Baseline(guess, 1),
    "siglip": Baseline(retrieve, 1),
}
