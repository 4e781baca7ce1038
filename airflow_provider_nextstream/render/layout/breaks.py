"""Where page breaks are forced, and where they are to be avoided."""

from airflow_provider_nextstream.render.layout.box import Box
from airflow_provider_nextstream.render.layout.picture import Picture

_FORCING = ("page", "left", "right")


def mark_forced_breaks(box: Box) -> bool:
    """Set `forced` on each box that has or holds a forced break. A first or last child's is its parent's too."""
    parts = box.parts
    holds = [mark_forced_breaks(part) for part in parts]
    before, after = (rule if rule in _FORCING else "" for rule in (box.style.break_before, box.style.break_after))
    if any(holds) and (flowing := [part for part in parts if part.style.in_flow]):
        first, last = (flowing, flowing) if box.side_by_side else (flowing[:1], flowing[-1:])
        before = before or max(part.forced[0] if part.forced else "" for part in first)
        after = after or max(part.forced[1] if part.forced else "" for part in last)
    if before or after or any(holds):
        box.forced = before, after
    return box.forced is not None


def forced_between(earlier: Box, later: Box) -> str:
    """The kind of page that has to start between two boxes, or an empty string."""
    asked = [later.forced[0] if later.forced else "", earlier.forced[1] if earlier.forced else ""]
    return next((side for side in asked if side in ("left", "right")), "page" if any(asked) else "")


def acceptable_break(parts: list[Box], index: int) -> int:
    """The last place, at or before `index`, where no rule is against a break."""
    following = parts[index]
    for before in reversed(range(index)):
        if parts[before].style.in_flow:
            if not (_avoids(parts[before], last=True) or _avoids(following, last=False)):
                break
            following = parts[before]
        elif parts[before].height:
            break
        index = before
    return index


def _avoids(box: Box, *, last: bool) -> bool:
    if (box.style.break_after if last else box.style.break_before) == "avoid":
        return True
    parts = () if box.side_by_side else reversed(box.parts) if last else box.parts
    edge = next((part for part in parts if part.style.in_flow), None)
    return edge is not None and _avoids(edge, last=last)


def has_ink(box: Box) -> bool:
    """Whether it holds text or a picture."""
    if isinstance(box, Picture) or any(runs for _, _, _, runs in box.lines):
        return True
    if box.extra and any(map(has_ink, box.extra.overlays)):
        return True
    source, start = box.backlog or ((), 0)
    return any(map(has_ink, box.shown())) or any(has_ink(source[index]) for index in range(start, len(source)))
