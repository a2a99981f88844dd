"""A describer talks a generator into redrawing a target that the generator never sees."""
