"""Whole runs against MinIO on loopback, beside a home-made pipeline."""


def rows(seed):
    # The programs in this package are timed, so the package itself imports nothing.
    from benchmarks.pipeline.measuring import measure

    return measure(seed)
