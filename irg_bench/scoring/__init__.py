"""From measures to scores, with intervals: the one path that every way of scoring takes."""
