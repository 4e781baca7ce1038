"""Whatever is nested in whatever, each word is printed once, on the paper, clear of every other."""

import itertools
from collections import Counter
from random import Random

import pytest

from tests.support.typeset import typeset

WRAPPERS = [
    "<div>{}</div>",
    '<div style="padding: 4pt; border: 1pt solid; margin: 6pt 0">{}</div>',
    '<div style="break-inside: avoid; background: #eee">{}</div>',
    '<div style="break-before: page">{}</div>',
    '<div style="height: 30pt; overflow: hidden">{}</div>',
    '<div style="min-height: 350pt; position: relative">{}</div>',
    '<div style="width: 900pt; text-align: justify">{}</div>',
    '<div style="white-space: nowrap; direction: rtl">{}</div>',
    '<div style="float: left; width: 55%">{}</div>{}',
    '<div style="float: right; width: 45%">{}</div><div style="float: left; width: 50%">{}</div>',
    '<div style="display: inline-block; width: 48%">{}</div> <div style="display: inline-block; width: 48%">{}</div>',
    '<div style="display: flex; gap: 4pt; align-items: center"><div>{}</div><div style="flex: 1">{}</div></div>',
    '<div style="display: flex; flex-direction: column"><div>{}</div><div>{}</div></div>',
    '<div style="display: grid; grid-template-columns: 2fr 1fr"><div>{}</div><div>{}</div><div>{}</div></div>',
    "<h3>{}</h3>{}",
    '<ul style="list-style: none; padding-left: 8pt"><li>{}<li>{}</ul>',
    "<table><tr><td>{}<td>{}<tr><td colspan=2>{}</table>",
    '<table border=1 style="border-collapse: collapse"><tr><td rowspan=2>{}<td>{}<tr><td>{}</table>',
    '<table style="border-spacing: 3pt"><caption>{}</caption><thead><tr><th>_<tfoot><tr><td>_<tbody><tr><td>{}'
    "<tr><td>{}</table>",
    "{}{}{}",
]


def make_html(random, numbers, depth):
    if depth and random.random() < 0.85:
        wrapper = random.choice(WRAPPERS)
        return wrapper.format(*(make_html(random, numbers, depth - 1) for _ in range(wrapper.count("{}"))))
    styles = ["{} "] * 12 + ["<b>{}</b> ", "{}<br>", '<span style="padding: 0 2pt; background: red">{}</span> ']
    count = random.choice([0, 1, 2, 5, 20, 90])
    picture = '<img src="logo.png" width="20">' * (random.random() < 0.1)
    return picture + "".join(random.choice(styles).format(chr(next(numbers))) for _ in range(count))


def check(seed):
    # A word is one letter, so that even the narrowest column cannot break it.
    letters = [*range(0x100, 0x180), *range(0x410, 0x450)]
    html = make_html(Random(seed), itertools.cycle(letters), 3) + "<p>_</p>"
    printed = typeset(html)
    expected = Counter(letter for letter in html if ord(letter) in letters)
    assert Counter(letter for word in printed.words() for letter in word if letter != "_") == expected
    for page, found in itertools.groupby(printed.texts, key=lambda text: text.page):
        texts = sorted((text for text in found if text.text.strip()), key=lambda text: text.baseline)
        for index, text in enumerate(texts):
            assert 49 < text.x <= text.right < 451, page
            assert 55 < text.baseline < 351, page
            for other in itertools.takewhile(lambda other, y=text.baseline: other.baseline < y + 9, texts[index + 1 :]):
                assert other.x > text.right - 0.1 or other.right < text.x + 0.1, page


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_nothing_is_lost_doubled_or_overprinted(first):
    for seed in range(first, first + 100):
        check(seed)
