from benchmarks.pipeline.site import cost_of


def test_peak_memory_is_the_commands_own():
    ballast = b"x" * (200 << 20)

    small = cost_of("timeit", "-n1", "-r1", "pass")
    large = cost_of("timeit", "-n1", "-r1", f"b'x' * {len(ballast) // 2}")

    assert small.peak_mb < 50 < 100 < large.peak_mb < 150
