"""The processor and the committer: each source line to exactly one outcome."""
