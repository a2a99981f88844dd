"""The board on a Space: its store in a dataset repository, and submissions by pull request."""
