"""The text in an SVG."""

import re
from collections.abc import Iterator
from typing import cast

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.paint.lettering import FaceUse, Lettering, without_empty_strings
from airflow_provider_nextstream.render.paint.matrix import Matrix, multiply
from airflow_provider_nextstream.render.paint.objects import precise
from airflow_provider_nextstream.render.text import Font, FontBook

_TEXT_MARK = re.compile(r"<text (\d+)>")
_PLACING = re.compile(rf"(?<!\S)(?:[qQ](?!\S)|((?:[-.\d]+ ){{6}})(cm|Tm))|{_TEXT_MARK.pattern}")
# In em. Letters that only touch the edge, as in a tightly cropped logo, can still be read.
_SIDE_BEARING, _LETTER_MIDDLE = 0.2, 0.3


class SvgTexts:
    """Sets an SVG's text in our fonts. fpdf2 is given a mark for each piece, to be replaced once they are embedded."""

    def __init__(self, fonts: FontBook) -> None:
        self.lettering = Lettering()
        self._fonts = fonts
        self._pieces: list[tuple[float, list[tuple[FaceUse, str]]]] = []
        self._ink: list[tuple[float, ...]] = []  # where each piece starts and ends, in em, unless it is blank

    def measure(self, families: str, emphasis: str, text: str) -> float:
        return self._select(families, emphasis).width(text)

    def mark(self, families: str, emphasis: str, text: str, size: float) -> str:
        runs = self._select(families, emphasis).runs(text)
        faces = [self.lettering[run.choice.typeface] for run in runs]
        self._pieces.append((size, [(face, face.spell(run, 0, size)) for face, run in zip(faces, runs, strict=True)]))
        start, end = (
            self.measure(families, emphasis, part) for part in (text.removesuffix(text.lstrip()), text.rstrip())
        )
        self._ink.append((start + _SIDE_BEARING, end - _SIDE_BEARING) if text.strip() else ())
        return f"<text {len(self._pieces) - 1}>"

    def ends(self, content: str) -> Iterator[list[tuple[float, float]]]:
        """Where the first and the last letter of each piece land in the picture."""
        saved: list[Matrix] = []
        current = pen = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
        for found in _PLACING.finditer(content):
            if found[0] == "q":
                saved.append(current)
            elif found[0] == "Q":
                current = saved.pop()
            elif found[1]:
                pen = multiply(cast(Matrix, tuple(map(float, found[1].split()))), current)
                current = pen if found[2] == "cm" else current
            else:
                size, ink = self._pieces[int(found[3])][0], self._ink[int(found[3])]
                yield [multiply((1, 0, 0, 1, x * size, _LETTER_MIDDLE * size), pen)[4:] for x in ink]

    def fill_in(self, content: str) -> str:
        if len(_TEXT_MARK.findall(content)) != len(self._pieces):
            message = "It has text in a pattern or a translucent group, which cannot be drawn. Convert it to outlines."
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, message)
        return without_empty_strings(_TEXT_MARK.sub(self._operators, content))

    def _operators(self, mark: re.Match[str]) -> str:
        size, runs = self._pieces[int(mark[1])]
        return " ".join(f"{face.selection} {precise(size)} Tf[({text.translate(face.codes)})]TJ" for face, text in runs)

    def _select(self, families: str, emphasis: str) -> Font:
        return self._fonts.select(tuple(families.split(",")), 700 if "B" in emphasis else 400, "I" in emphasis)
