"""A person as a player: the `human` back end and its page."""
