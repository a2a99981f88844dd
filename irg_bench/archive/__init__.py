"""Archives: a run in one zip file, as a leaderboard takes it in.

    with open_archive(path) as archive:  # raises Refused, whose .problems lists all that is wrong
        scored = score_episodes(archive.game, archive.episodes(), archive.image, judge, ...)

An archive is a stranger's input. Nothing in one is extracted, fetched, executed or opened as a
path, and its names, notes and messages are plain text that a page must escape.
"""

from irg_bench.archive.format import MAX_ARCHIVE_BYTES, Submission
from irg_bench.archive.problems import Refused
from irg_bench.archive.reading import Archive, open_archive

__all__ = ["MAX_ARCHIVE_BYTES", "Archive", "Refused", "Submission", "open_archive"]
