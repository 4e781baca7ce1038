"""Readers that cut an open file into records, each a piece of JSON."""
