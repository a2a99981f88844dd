"""A place that is named once in a sentence, and holds for several of its pieces."""

import itertools

from irg_bench.games.structures.baselines.steps import Place, Step


def share_places(
    steps: list[Step], *, places_lead: bool, downwards: bool, lowest: Step | None
) -> None:
    """Also turns a stack that is told from the top into its order from the ground."""
    for step in steps:
        _claim_coordinates(step)
    pieces = [step for step in steps if step.piece and step.verb in (None, "put")]
    _deal_out(pieces)
    for step, following in itertools.pairwise(steps):
        place = following.place
        if places_lead and following.verb in (None, "put") and not place.relative:
            inherit(place, step.place)
    # "A washer and a nut at (1, 2)" share the place.
    for following, step in itertools.pairwise(reversed(pieces)):
        if not step.place and following.place.exact and step.verb == following.verb:
            step.place = Place(following.place.rows[:1], following.place.columns[:1])
    upside_down = lowest is not None and pieces[-1:] == [lowest]
    if len(pieces) > 1 and (upside_down or downwards):
        if shared := next((step.place for step in pieces if step.place.exact), None):
            for step in pieces:
                step.place = step.place if step.place.exact else shared
                step.place = Place(list(step.place.rows), list(step.place.columns))
        if upside_down or not any(s.piece and s.piece.shape == "bridge" for s in pieces):
            steps.reverse()


def inherit(place: Place, shared: Place) -> None:
    """Under "in row 3", a piece need only name its column."""
    if shared.exact or (place.rows or place.columns):
        place.rows = place.rows or list(shared.rows)
        place.columns = place.columns or list(shared.columns)


def _deal_out(steps: list[Step]) -> None:
    """In "a nut and a washer at (1, 2) and (1, 3)" each gets a cell."""
    if len(steps) < 2 or any(step.place for step in steps[:-1]):
        return
    piece, rows, columns = steps[-1].piece, steps[-1].place.rows, steps[-1].place.columns
    single = piece and piece.shape != "bridge" and piece.count == 1
    if single and rows and columns and max(len(rows), len(columns)) == len(steps):
        for n, step in enumerate(steps):
            step.place = Place([rows[n % len(rows)]], [columns[n % len(columns)]])


def _claim_coordinates(step: Step) -> None:
    """What lies "on the nut at (1, 2)" is at (1, 2) too, unless it has a place of its own."""
    for place in (step.place, step.to):
        if place.relation == "on" and len(place.others) == 1 and not place.others[0].part:
            place.rows = place.rows or list(place.others[0].rows)
            place.columns = place.columns or list(place.others[0].columns)
