"""The script that renders one SVG: resvg's arguments in as JSON, a PNG out.

It imports nothing of irg-bench, so that it starts in a few hundredths of a second.
"""

import contextlib
import json
import sys

#: Written once all is ready, so that any later failure is known to be the drawing's.
STARTED = b"started\n"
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
    import resvg_py

    job = json.load(sys.stdin.buffer)
    _limit(float(sys.argv[1]))
    sys.stdout.buffer.write(STARTED)
    sys.stdout.buffer.flush()
    sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(**job)))


if __name__ == "__main__":
    main()
