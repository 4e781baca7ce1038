"""The records that every other layer exchanges. No I/O."""
