"""Rules, prompts and baselines, one package a game."""
