"""The official judge: what it measures, how measures become a score, and how that is fitted."""
