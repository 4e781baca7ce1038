"""Parsing HTML, within limits."""
