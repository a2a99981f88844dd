"""Runs a command, and prints its CPU seconds and its peak memory in megabytes."""

import resource
import subprocess
import sys

status = subprocess.run(sys.argv[1:], stdout=sys.stderr).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
sys.exit(status)
