"""From style sheets to computed styles."""
