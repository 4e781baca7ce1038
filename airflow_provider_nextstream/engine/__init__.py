"""Engines turn batches of manifests into PDFs, in this process or on worker processes."""
