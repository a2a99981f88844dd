"""Claims about a generated candidate, each true, false or unknown of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from irg_bench.games.grounding.vocabulary import ANY, Attribute, Values

Truth: TypeAlias = bool | None


@dataclass(frozen=True)
class Has:
    """That an attribute has all these traits, or with `negated` that it does not."""

    attribute: Attribute
    traits: frozenset[str]
    negated: bool = False
    #: Taken for granted, like "green" in "does the green basket have a bow?". No would mislead.
    assumed: bool = False
    #: What a loose trait, and a debatable one, count as with no firm trait beside them.
    loose: Truth = False
    debatable: Truth = None

    def holds(self, values: Values) -> Truth:
        if (value := self.attribute.values.get(values.get(self.attribute.name, ""))) is None:
            return None
        backed = bool(self.traits & value.firm - {ANY})
        truth = _all(
            (backed or self.loose)
            if trait in value.loose
            else (backed or self.debatable)
            if trait in value.debatable
            else trait in value.firm
            for trait in self.traits
        )
        if truth is None or (self.assumed and truth == self.negated):
            return None
        return truth != self.negated

    def fits(self) -> set[str]:
        """The values that it does not rule out."""
        name = self.attribute.name
        return {value for value in self.attribute.values if self.holds({name: value}) is not False}


@dataclass(frozen=True)
class AllOf:
    claims: tuple["Claim", ...]

    def truths(self, values: Values) -> list[Truth]:
        return [claim.holds(values) for claim in self.claims]

    def holds(self, values: Values) -> Truth:
        return _all(self.truths(values)) if self.claims else None


@dataclass(frozen=True)
class AnyOf:
    claims: tuple["Claim", ...]

    def holds(self, values: Values) -> Truth:
        found = {claim.holds(values) for claim in self.claims}
        return True if True in found else None if None in found else False


Claim: TypeAlias = Has | AllOf | AnyOf
UNKNOWN = AllOf(())


def all_of(claims: Iterable[Claim]) -> Claim:
    """Nobody asks for traits that exclude each other, so those were misread, and are unknown."""
    flat = [part for claim in claims for part in conjuncts(claim)]
    plain = _merged([claim for claim in flat if isinstance(claim, Has)], wary=UNKNOWN in flat)
    others = [claim for claim in flat if not isinstance(claim, Has)]
    options = [o for claim in others if isinstance(claim, AnyOf) for o in claim.claims]
    if _clash(plain) or any(_clash(_merged([*plain, *leaves(o)])) for o in options):
        return UNKNOWN
    found: tuple[Claim, ...] = (*plain, *others)
    return found[0] if len(found) == 1 else AllOf(found)


def any_of(claims: Sequence[Claim]) -> Claim:
    """Alternatives that cover every candidate ask which one holds, so Yes is no answer."""
    plain = [claim for claim in claims if isinstance(claim, Has)]
    for attribute in {claim.attribute for claim in plain}:
        own = AnyOf(tuple(claim for claim in plain if claim.attribute is attribute))
        if all(own.holds({attribute.name: value}) for value in attribute.values):
            return UNKNOWN
    return AnyOf(tuple(claims))


def conjuncts(claim: Claim) -> tuple[Claim, ...]:
    return claim.claims if isinstance(claim, AllOf) and claim.claims else (claim,)


def leaves(claim: Claim) -> list[Has]:
    return [claim] if isinstance(claim, Has) else [h for c in claim.claims for h in leaves(c)]


def _merged(claims: Sequence[Has], wary: bool = False) -> list[Has]:
    """An attribute's traits are read together, since "a square, but tilted" is a diamond."""
    stated: dict[Attribute, Has] = {}
    for claim in claims:
        if not (claim.negated or claim.assumed):
            before = stated.get(claim.attribute, claim)
            # Words that were not understood may be the ones that tilt the square.
            loose = None if wary or None in (before.loose, claim.loose) else False
            stated[claim.attribute] = replace(
                claim, traits=before.traits | claim.traits, loose=loose
            )
    # In "curled, not pointing up", the speaker has settled what is debatable.
    rest = [
        replace(claim, debatable=False) if claim.negated and claim.attribute in stated else claim
        for claim in claims
        if claim.negated or claim.assumed
    ]
    return [*stated.values(), *rest]


def _clash(claims: Sequence[Has]) -> bool:
    for attribute in {claim.attribute for claim in claims}:
        own = [replace(c, assumed=False) for c in claims if c.attribute is attribute]
        several = len(own) > 1 or len(own[0].traits - {ANY}) > 1
        if several and not set.intersection(*(claim.fits() for claim in own)):
            return True
    return False


def _all(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return False if False in found else None if None in found else True
