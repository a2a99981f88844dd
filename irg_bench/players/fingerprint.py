"""A hash of a callable's code, so that a run never mixes two versions of one player."""

ADVICE = (
    "The player's code has changed. If the edit cannot change its replies, give it the earlier "
    "hash as its version, as in describe.version = 'HASH', and the run goes on."
)
