"""Which faces answer a font-family, weight and style. The host's own fonts are never among them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.text import bundled
from airflow_provider_nextstream.render.text.font import Choice, Font
from airflow_provider_nextstream.render.text.typeface import Typeface, UnreadableFontError, read_typefaces

_BOLD = 600
_NORMAL_STRETCH = 100


@dataclass(frozen=True)
class FontFace:
    """One @font-face rule. Its sources are resolved already; "fonts.ttc#2" names a face of a collection."""

    family: str
    sources: tuple[str, ...]
    weight: tuple[int, int] = (400, 400)
    italic: bool = False
    unicode_range: tuple[tuple[int, int], ...] = ()


class FontBook:
    """The fonts of one set of style sheets. Files are read when a character first needs them."""

    def __init__(self, assets: Assets, faces: tuple[FontFace, ...] = ()) -> None:
        self._assets = assets
        self._rules: dict[str, list[FontFace]] = {}
        for face in reversed(faces):  # of two rules alike, the later wins
            if face.sources:  # or else it named only the host's fonts
                self._rules.setdefault(face.family.casefold(), []).append(face)
        self._loaded: dict[FontFace, Typeface] = {}
        self._font = lru_cache(maxsize=64)(self._make_font)

    def select(self, families: tuple[str, ...], weight: int = 400, italic: bool = False) -> Font:
        return self._font(families, weight, italic)

    def _make_font(self, families: tuple[str, ...], weight: int, italic: bool) -> Font:
        return Font(partial(self._choices, [family.casefold() for family in families], weight, italic))

    def _choices(self, families: list[str], weight: int, italic: bool) -> Iterator[Choice]:
        for family in families:
            yield from self._named(family, weight, italic)
        # From here on a face is a stand-in, and is used as it is: thickening a dense script would blot it.
        bold = weight >= _BOLD
        yield Choice(bundled.bundled_typeface(bundled.SANS, bold, italic))
        yield Choice(bundled.bundled_typeface(bundled.MANY_SCRIPTS, bold, italic))
        for family in self._rules:
            for choice in self._named(family, weight, italic):
                yield choice._replace(embolden=False, slant=False)
        for typeface in _by_nearness(self._folder_faces, weight, italic):
            yield Choice(typeface.at_weight(weight))
        for symbols in bundled.SYMBOLS:
            yield Choice(bundled.bundled_typeface(symbols, bold, italic))

    def _named(self, family: str, weight: int, italic: bool) -> Iterator[Choice]:
        if rules := self._rules.get(family):
            distances = [_distance(rule.weight, rule.italic, weight, italic) for rule in rules]
            # Several rules are equally near when a family is split by unicode-range.
            for rule, distance in zip(rules, distances, strict=True):
                if distance == min(distances):
                    offered = min(max(weight, rule.weight[0]), rule.weight[1])
                    # A variable font that is declared without weights serves them all.
                    typeface = self._load(rule).at_weight(weight if rule.weight == (400, 400) else offered)
                    embolden = weight >= _BOLD > max(offered, typeface.weight)
                    yield Choice(
                        typeface, embolden, italic and not (rule.italic or typeface.italic), rule.unicode_range
                    )
        elif in_folder := [typeface for typeface in self._folder_faces if family in typeface.family_names]:
            typeface = _by_nearness(in_folder, weight, italic)[0].at_weight(weight)
            yield Choice(typeface, weight >= _BOLD > typeface.weight, italic and not typeface.italic)
        elif family in bundled.FAMILIES:
            typeface = bundled.bundled_typeface(bundled.FAMILIES[family], weight >= _BOLD, italic)
            yield Choice(typeface, slant=italic and not typeface.italic)

    def _load(self, rule: FontFace) -> Typeface:
        if rule not in self._loaded:
            self._loaded[rule] = self._read_first_source(rule)
        return self._loaded[rule]

    def _read_first_source(self, rule: FontFace) -> Typeface:
        """As in a browser, a source that cannot be used gives way to the next. Unlike there, one must work."""
        reason = ""
        for source in rule.sources:
            path, _, member = source.partition("#")
            try:
                return _member(read_typefaces(self._assets.read(path)), member)
            except DocumentError as error:
                reason = error.message
            except UnreadableFontError:
                reason = "Its file is damaged, or is no TrueType, OpenType, WOFF or WOFF2 font with outlines."
        raise DocumentError(ErrorCode.RENDER_EXCEPTION, f"The @font-face '{rule.family}' cannot be used. {reason}")

    @cached_property
    def _folder_faces(self) -> list[Typeface]:
        faces: list[Typeface] = []
        for path in self._assets.font_files():
            # Nothing asked for this file. If its glyphs turn out to be needed, their absence is reported.
            with suppress(UnreadableFontError):
                faces += read_typefaces(self._assets.read(path))
        return faces


def _member(faces: Sequence[Typeface], name: str) -> Typeface:
    if not name or len(faces) == 1:
        return faces[0]
    for index, face in enumerate(faces):
        if name in (str(index), face.postscript_name):
            return face
    known = ", ".join(face.postscript_name for face in faces)
    raise DocumentError(ErrorCode.RENDER_EXCEPTION, f"Its collection has no such face, only {known}.")


def _by_nearness(faces: list[Typeface], weight: int, italic: bool) -> list[Typeface]:
    return sorted(
        faces,
        key=lambda face: (
            abs(face.stretch - _NORMAL_STRETCH),
            _distance(face.weight_range, face.italic, weight, italic),
        ),
    )


def _distance(weights: tuple[int, int], is_italic: bool, weight: int, italic: bool) -> tuple[bool, int, int]:
    """Orders faces as CSS Fonts 4 does: by style, then by the preferred side of the weight, then by the gap."""
    offered = min(max(weight, weights[0]), weights[1])
    if weight > 500:
        side = 0 if offered >= weight else 1
    elif weight < 400:
        side = 0 if offered <= weight else 1
    elif offered < weight:
        side = 1
    else:
        side = 0 if offered <= 500 else 2
    return is_italic != italic, side, abs(offered - weight)
