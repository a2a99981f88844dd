"""The script that renders one SVG: resvg's arguments in as JSON, a PNG out.

Styles are worked out here too, so that the limits on time and memory cover them.
"""

import contextlib
import json
import sys
from pathlib import Path

#: Written once all is ready, so that any later failure is known to be the drawing's.
STARTED = b"started\n"
#: The exit status when standard error lists, as JSON, what would not be drawn.
INCOMPLETE = 3
MOST_BYTES = 1_000_000_000


def _limit(seconds: float) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The parent enforces the time; the limit on CPU ends a child whose parent was killed.
    limits = {
        resource.RLIMIT_AS: MOST_BYTES,
        resource.RLIMIT_CPU: int(seconds) + 5,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        with contextlib.suppress(ValueError, OSError):  # already lower, or not offered (macOS)
            resource.setrlimit(kind, (most, most))


def main() -> None:
    if (home := str(Path(__file__).parents[3])) not in sys.path:  # a checkout, not installed
        sys.path.insert(0, home)
    import resvg_py

    from irg_bench.players.svg.styling import restyled

    job = json.load(sys.stdin.buffer)
    _limit(float(sys.argv[1]))
    sys.stdout.buffer.write(STARTED)
    sys.stdout.buffer.flush()
    job["svg_string"], missed = restyled(job["svg_string"], job.pop("faces"))
    if job.pop("whole") and missed:
        print(json.dumps(sorted(missed)), file=sys.stderr)
        sys.exit(INCOMPLETE)
    sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(**job)))


if __name__ == "__main__":
    main()
