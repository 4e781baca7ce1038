"""Hypothesis strategies that several tests share."""

from hypothesis import strategies as st

_scalars = st.none() | st.booleans() | st.integers() | st.text() | st.decimals(-(10**12), 10**12, places=3)
json_values = st.recursive(_scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)
