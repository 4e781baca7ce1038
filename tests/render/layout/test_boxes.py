"""Blocks, floats, flex, grids, positioning and pictures."""

import base64

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from tests.support.typeset import lines, png, typeset


@pytest.mark.parametrize(
    ("html", "place"),
    [
        ("<div style='margin: 10pt; border: 2pt solid; padding: 3pt'>x</div>", (15, 15)),
        ("<p style='margin-bottom: 10pt'>a</p><div style='margin-top: 4pt'><p style='margin-top: 15pt'>x", (0, 35)),
        ("<p style='margin-bottom: 10pt'>a</p><div style='margin: 12pt 0'></div><p>x", (0, 32)),
        ("<div><p style='margin-bottom: 10pt'>a</p></div><p style='margin-top: -4pt'>x", (0, 26)),
        ("<div style='width: 50%; margin: auto'>x</div>", (100, 0)),
        ("<div style='max-width: 120pt; margin-left: auto'>x</div>", (280, 0)),
        ("<div style='width: 120pt; padding: 10pt; box-sizing: border-box; margin-left: auto'>x</div>", (290, 10)),
        ("<div style='width: calc(100% - 2 * 5em); margin-left: auto; padding-top: 10%'>x</div>", (100, 40)),
        ("<div style='height: 50pt'>a</div>x", (0, 50)),
        (f"<div style='height: 10pt; overflow: hidden'>{lines(3)}</div>x", (0, 60)),
        ("<center><div style='width: 200pt; text-align: left'>x</div></center>", (100, 0)),
        ("<div style='float: left; width: 120pt; height: 30pt'></div>x", (120, 0)),
        ("<div style='float: left; width: 120pt; height: 30pt'></div>a<br>b<br>x", (0, 40)),
        ("<div style='float: right; width: 120pt; height: 70pt'></div><p style='clear: both'>x", (0, 70)),
        ("<p>a <span style='float: right; width: 120pt'>x</span></p>", (280, 0)),
        ("<div style='overflow: hidden'><p style='float: left; height: 70pt'>a</p></div>x", (0, 70)),
        ("<p style='float: left; width: 60%'>a</p><p style='float: left; width: 60%'>x</p>", (0, 20)),
        ("<p style='float: left; width: 60%'>a</p><table width='100%'><td>x</table>", (0, 20)),
        ("<span style='display: inline-block; width: 150pt'>a<br>b</span>x", (150, 20)),
        ("<p style='position: relative; left: 7pt; top: 9pt'>x</p>", (7, 9)),
        ("<p>a</p><p style='position: absolute; top: 100pt; left: 25%'>x</p>", (100, 100)),
        ("<p>a</p><p style='position: absolute; left: 200pt'>x</p>", (200, 20)),
        ("<p style='position: absolute; inset: auto 0 0 auto; width: 120pt'>x</p>", (280, 280)),
        (
            "<p>a</p><div style='position: relative; height: 90pt; margin: 0 30pt'>"
            "<div><p style='position: absolute; bottom: 0; left: 5pt'>x</p></div></div>",
            (35, 90),
        ),
    ],
)
def test_place(html, place):
    assert typeset(html).at("x") == place


@pytest.mark.parametrize(
    ("css", "places"),
    [
        ("div { display: flex; gap: 10pt } p { width: 120pt }", [(0, 0), (130, 0), (260, 0)]),
        ("div { display: flex } p { flex: 1 } p + p { flex: 2 }", [(0, 0), (80, 0), (240, 0)]),
        ("div { display: flex } p { flex: 1 } p:first-child { max-width: 50pt }", [(0, 0), (50, 0), (225, 0)]),
        ("div { display: flex; justify-content: space-between } p { width: 50pt }", [(0, 0), (175, 0), (350, 0)]),
        ("div { display: flex } p { width: 50pt } p:last-child { margin-left: auto }", [(0, 0), (50, 0), (350, 0)]),
        ("div { display: flex; flex-wrap: wrap; row-gap: 5pt } p { width: 45% }", [(0, 0), (180, 0), (0, 25)]),
        ("div { display: flex } p { width: 200pt; flex-shrink: 0 }", [(0, 0), (133.3, 0), (266.7, 0)]),
        ("div { display: flex; flex-direction: row-reverse } p { width: 50pt }", [(350, 0), (300, 0), (250, 0)]),
        ("div { display: flex } p { width: 50pt } p:last-child { order: -1 }", [(50, 0), (100, 0), (0, 0)]),
        ("div { display: flex; height: 60pt; align-items: center } p { flex: 25% 0 }", [(0, 20), (100, 20), (200, 20)]),
        (
            "div { display: flex; flex-direction: column; min-height: 200pt } p:last-child { margin-top: auto }",
            [(0, 0), (0, 20), (0, 180)],
        ),
        ("div { display: grid; grid-template-columns: 1fr 2fr; gap: 10pt }", [(0, 0), (140, 0), (0, 30)]),
        (
            "div { display: grid; grid-template-columns: 100pt auto } p:first-child { grid-column: 1 / -1 }",
            [(0, 0), (0, 20), (100, 20)],
        ),
        (
            "div { display: grid; grid-template-columns: repeat(auto-fit, minmax(150pt, 1fr)) }",
            [(0, 0), (200, 0), (0, 20)],
        ),
        ("div { display: table; width: 300pt } p { display: table-cell; width: 100pt }", [(0, 0), (100, 0), (200, 0)]),
        ("p { display: table-cell; width: 60pt }", [(0, 0), (60, 0), (120, 0)]),
    ],
)
def test_items(css, places):
    printed = typeset("<div> <p>a</p> <p>b</p> <p>c</p> </div>", css)
    assert [printed.at(text) for text in "abc"] == places


def test_flex_items_stretch_to_the_tallest():
    printed = typeset("<div style='display: flex'><p style='background: red'>a</p><p>b<br>c</p></div>")
    assert printed.rects[0].height == 40


@pytest.mark.parametrize(
    "html",
    [
        "<p style='display: none'>secret</p>",
        "<p hidden>secret</p>",
        "<p style='visibility: hidden'>secret</p>",
        "<p style='opacity: 0'>secret</p><span style='opacity: 0'>secret</span>",
        "<p style='color: transparent'>secret</p><p style='font-size: 0'>secret</p>",
        "<p style='max-height: 0; overflow: hidden'>secret</p>",
        "<p style='position: absolute; width: 1px; height: 1px; overflow: hidden; margin: -1px'>secret</p>",
        "<script>secret</script><template>secret</template><!-- secret -->",
        "<style>@media print { .screen { display: none } }</style><p class=screen>secret</p>",
    ],
)
def test_hidden_text_is_not_in_the_file(html):
    assert typeset(f"{html}<p>shown</p>").words() == ["shown"]


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ("", (60, 30)),
        ("width=160", (120, 60)),
        ("style='height: 10pt'", (20, 10)),
        ("style='width: 50%; max-width: 100pt'", (100, 50)),
        ("style='max-height: 15pt'", (30, 15)),
        ("style='width: 800pt; height: 200pt'", (400, 100)),
        ("style='width: 50pt; height: 50pt; object-fit: contain'", (50, 25)),
        ("style='width: 100pt; height: 600pt; display: block'", (50, 300)),
    ],
)
def test_picture_size(attributes, size):
    (image,) = typeset(f"<img src=logo.png {attributes}>").images
    assert (image.width, image.height) == size


def test_data_uris_and_inline_svg():
    printed = typeset(
        f"<img src='data:image/png;base64,{base64.b64encode(png(40, 40)).decode()}'>"
        "<svg width='1in' height='.5in' viewBox='0 0 2 1'><title>no</title><rect width='2' height='1'/></svg>after"
    )
    assert [(image.x, image.width, image.height) for image in printed.images] == [(50, 30, 30), (80, 72, 36)]
    assert printed.words() == ["after"]


@pytest.mark.parametrize(
    "address", ["file:///etc/hostname", "https://example.com/a.png", "../logo.png", "gone.png", ""]
)
@pytest.mark.parametrize("html", ["<img src='{}'>", "<p style=\"background: url('{}')\">x</p>"])
def test_a_picture_from_outside_the_folder_is_refused(html, address):
    with pytest.raises(DocumentError, match=r"folder"):
        typeset(html.format(address))


def test_a_page_background_picture_fills_the_paper():
    printed = typeset("x", "@page { background: url(logo.png) no-repeat top left / 100% 100% }")
    assert [image[1:5] for image in printed.images] == [(0, 0, 500, 400)]


def test_a_gradient_keeps_white_text_readable():
    printed = typeset("<p style='background: linear-gradient(90deg, #000, #00f 80%); color: white'>x</p>")
    assert printed.rects[0].paint == (0, 0, 0.5, 1)


def test_positioned_boxes_are_stacked_by_z_index_then_order():
    boxes = [
        ("red", "absolute; z-index: 2"),
        ("lime", "relative"),
        ("blue", "absolute; z-index: -1"),
        ("black", "static"),
    ]
    printed = typeset(
        "".join(f"<p style='width: 9pt; height: 9pt; background: {c}; position: {p}'></p>" for c, p in boxes)
    )
    assert [rect.paint[:3] for rect in printed.rects] == [(0, 0, 1), (0, 0, 0), (0, 1, 0), (1, 0, 0)]


def test_a_background_passes_behind_a_float():
    printed = typeset("<p style='float: left; background: red'>a</p><p style='background: blue'>b</p>")
    assert [rect.paint[:3] for rect in printed.rects] == [(0, 0, 1), (1, 0, 0)]


def test_relative_cells_in_a_table_of_only_a_head_are_printed():
    assert typeset("<table><thead><tr><th style='position: relative; z-index: -1'>a</table>").words() == ["a"]


def test_children_of_display_contents_are_items():
    html = "<div style='display: grid; grid-template-columns: 1fr 1fr'><p style='display: contents'><b>a</b><i>x</i>"
    assert typeset(html).at("x") == (200, 0)


@pytest.mark.parametrize(
    "chart",
    [
        "<table><tr><td style='height: 100pt; vertical-align: bottom'>{}</table>",
        "<div style='display: grid; height: 100pt; align-items: end'>{}</div>",
        "<div style='display: grid; grid-template-rows: 100pt; align-items: end'>{}</div>",
        "<div style='display: flex; height: 100pt'><div style='display: flex; align-items: end'>{}</div></div>",
        "<div style='display: flex; height: 100pt'><div class=column>{}</div></div>",
        "<div class=column style='height: 100pt'><div class=column style='flex: 1'>{}</div></div>",
        "<div style='position: relative; height: 100pt'><p class=column style='position: absolute; inset: 0'>{}",
    ],
)
def test_a_bar_of_a_chart_has_its_share_of_the_height(chart):
    bar = "<b style='display: block; width: 9pt; height: 30%; background: red'></b>"
    css = ".column { display: flex; flex-direction: column; justify-content: end }"
    (rect,) = typeset(f"{chart.format(bar)}<p>x", css).rects
    assert (rect.y - 50, rect.height) == (70, 30)


def test_a_bar_is_not_stretched_to_the_tallest():
    bars = "".join(f"<p style='width: 9pt; height: {share}%; background: red'></p>" for share in (30, 80))
    assert [rect.height for rect in typeset(f"<div style='display: flex; height: 100pt'>{bars}</div>").rects] == [
        30,
        80,
    ]


def test_a_full_height_child_does_not_push_its_sibling_out_of_a_stretched_item():
    item = "<div><p style='height: 100%'>a</p><p>b</p></div>"
    printed = typeset(f"<div style='display: flex'>{item}<p>{lines(4)}</p></div>x")
    assert printed.at("b")[1] < printed.at("x")[1] == 80


def test_a_relative_offset_may_be_a_share_of_a_fixed_height():
    assert typeset("<div style='height: 100pt'><p style='position: relative; top: 50%'>x").at("x") == (0, 50)


def test_a_column_sized_by_its_content_does_not_stretch():
    html = "<div style='display: grid; grid-template-columns: max-content auto'><p style='width: 120pt'>a<p>x"
    assert typeset(html).at("x") == (120, 0)


@pytest.mark.parametrize(("cell", "share"), [("1px", "100%"), ("0", "100%"), ("40px", "2%")])
def test_a_percentage_of_a_low_cell_hides_no_text(cell, share):
    html = f"<table><tr><td style='height: {cell}'><div style='height: {share}; overflow: hidden'>12.50</div></table>"
    assert typeset(html).words() == ["12.50"]


def test_a_picture_does_not_shrink_to_a_cell_of_one_pixel():
    html = "<table><tr><td style='height: 1px'><img src=a.png style='display: block; height: 100%'>below</table>"
    files = {"a.png": png()}
    assert typeset(html, files=files).at("below") == typeset(html.replace("1px", "auto"), files=files).at("below")
