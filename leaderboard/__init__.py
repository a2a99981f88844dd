"""The leaderboard: intake, a write-once store, rescoring, ranking and its pages."""
