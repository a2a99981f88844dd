"""Safe writes, users' tables and settings, model downloads, the terminal and progress."""
