"""Runs a command, then writes its CPU seconds, wall seconds and peak megabytes to standard error.

Linux starts a child's peak memory at its parent's, so the parent has to be as small as this one.
"""

import os
import sys
import time


def main(command):
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    print("", usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024, file=sys.stderr)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
