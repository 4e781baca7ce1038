"""The parts of a reconciliation."""
