"""What a run remembers: checkpoints, ledger, dead letters and marks, all on top of an object store."""
