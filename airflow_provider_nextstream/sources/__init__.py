"""From files, or from any iterable, to the entries of a run."""
