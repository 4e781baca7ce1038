"""Render PDFs from a stream of manifests and publish each exactly once."""

__version__ = "0.1.0"
