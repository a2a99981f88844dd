"""Players: one module a back end, and the wrappers that they share."""
