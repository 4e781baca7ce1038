import base64
import io

import pypdf
import pytest
from PIL import ExifTags, Image, ImageOps

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint import load_image, load_svg
from tests.support.painting import copied_text, ink_box, judge, largest_difference, new_canvas, picture

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
XMLNS = 'xmlns="http://www.w3.org/2000/svg"'


def quarters():
    image = Image.new("RGB", (64, 32), RED)
    for colour, box in [(GREEN, (32, 0, 64, 16)), (BLUE, (0, 16, 32, 32)), (YELLOW, (32, 16, 64, 32))]:
        image.paste(colour, box)
    return image


def saved(image, image_format="PNG", **settings):
    file = io.BytesIO()
    image.save(file, image_format, **settings)
    return file.getvalue()


def loaded(data, **other_files):
    return load_image(Assets({"logo.png": data, **other_files}), "logo.png")


def page_of(image, **options):
    """The image over the whole of a yellow page."""
    canvas = new_canvas((100, 100), **options)
    canvas.rect(0, 0, 100, 100, (1, 1, 0, 1))
    canvas.image(image, 0, 0, 100, 100)
    return canvas.finish()


def quarter_colours(image):
    points = [(image.width * x // 4, image.height * y // 4) for y in (1, 3) for x in (1, 3)]
    return [channel for point in points for channel in image.convert("RGB").getpixel(point)]


def shown(image):
    return pytest.approx(quarter_colours(picture(page_of(image))), abs=12)


@pytest.mark.parametrize(
    ("mode", "image_format"),
    [
        *((mode, "PNG") for mode in ("RGB", "RGBA", "P", "L", "LA")),
        *((mode, "JPEG") for mode in ("RGB", "L", "CMYK")),
        ("P", "GIF"),
        ("RGB", "WEBP"),
    ],
)
def test_formats_and_modes(mode, image_format):
    source = quarters().convert(mode)
    image = loaded(saved(source, image_format, quality=98))
    assert (image.width, image.height) == (48, 24)
    assert shown(image) == quarter_colours(source)


def test_sixteen_bit_grey_is_not_clipped_to_white():
    assert shown(loaded(saved(Image.new("I;16", (4, 4), 0x8000)))) == [128] * 12


def test_a_photograph_in_a_png_is_lossless():
    ramp = Image.linear_gradient("L").resize((100, 100))
    source = Image.merge("RGB", [ramp, ramp.rotate(90), ramp.rotate(180)])
    extracted = pypdf.PdfReader(io.BytesIO(page_of(loaded(saved(source))))).pages[0].images[0].image
    assert largest_difference(extracted, source) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_as_its_exif_says_without_being_recompressed(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = saved(quarters(), "JPEG", exif=exif, quality=98)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    image = loaded(data)
    assert (image.width, image.height) == (upright.width * 0.75, upright.height * 0.75)
    assert shown(image) == quarter_colours(upright)
    assert data in page_of(image)


def test_broken_exif_and_profiles_count_as_none():
    data = saved(quarters(), "JPEG", exif=b"Exif\0\0broken", icc_profile=b"broken", quality=98)
    assert shown(loaded(data)) == quarter_colours(quarters())


def test_transparency_shows_the_page():
    assert shown(loaded(saved(Image.new("RGBA", (4, 4), (0, 0, 255, 128))))) == [127, 127, 128] * 4
    assert shown(loaded(saved(Image.new("P", (4, 4)), transparency=0))) == list(YELLOW) * 4


def test_an_image_used_twice_is_embedded_once():
    uri = "data:image/png;base64," + base64.b64encode(saved(quarters())).decode()
    assets, canvas = Assets({}), new_canvas()
    for x in (0, 100):
        canvas.image(load_image(assets, uri), x, 0, 50, 50)
    assert canvas.finish().count(b"/Subtype/Image") == 1


@pytest.mark.parametrize(
    "data",
    [b"", b"%PDF-1.7", saved(quarters())[:70], saved(quarters(), "JPEG")[:-60], saved(quarters(), "TIFF"), b"<html/>"],
    ids=["empty", "pdf", "png cut short", "jpeg cut short", "tiff", "web page"],
)
def test_a_damaged_image_is_refused_by_name(data, monkeypatch):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)
    with pytest.raises(DocumentError, match=r"The image 'logo\.png' cannot be used"):
        loaded(data)


def test_too_many_pixels_are_refused_inside_an_svg_too():
    huge = saved(Image.new("1", (8000, 7000)))
    for data in (huge, f'<svg {XMLNS}><image href="huge" width="9" height="9"/></svg>'.encode()):
        with pytest.raises(DocumentError) as refusal:
            loaded(data, huge=huge)
        assert refusal.value.code == ErrorCode.LIMIT_EXCEEDED


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('width="96" height="48px"', (72, 36)),
        ('width="1in" viewBox="0 0 4 2"', (72, 36)),
        ('width="100%" height="100%" viewBox="0,0,40,20"', (30, 15)),
        ("", (225, 112.5)),
    ],
)
def test_the_natural_size_of_an_svg(attributes, size):
    image = loaded(f"<svg {XMLNS} {attributes}/>".encode())
    assert (image.width, image.height) == size


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_svg_as_editors_save_it(encoding):
    markup = """<?xml version="1.0"?><!-- exported -->
        <!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY ns "http://www.w3.org/2000/svg">]>
        <svg xmlns="&ns;" viewBox="10 10 2 2"><title>Logo</title><style>.a { fill: red }</style>
        <rect class="a" x="10px" y="10" width="1px" height="1"/><path d="M11 10h1v1h-1z" fill="lime"/>
        <image href="blue" x="10" y="11" width="1" height="1"/></svg>"""
    image = loaded(markup.encode(encoding), blue=saved(Image.new("CMYK", (8, 8), (255, 255, 0, 0)), "JPEG"))
    assert shown(image) == quarter_colours(quarters())


def test_an_inline_svg_with_the_html_parsers_lower_case_names_survives_encryption():
    markup = """<svg viewbox="0 0 9 9"><lineargradient id="g"><stop stop-color="red"/>
        <stop offset="1" stop-color="blue"/></lineargradient><rect width="9" height="9" fill="url(#g)"/></svg>"""
    page = picture(page_of(load_svg(Assets({}), markup, ""), password="open"), "-upw", "open")
    assert quarter_colours(page) == pytest.approx([191, 0, 64, 64, 0, 191] * 2, abs=6)


@pytest.mark.parametrize(("own", "expected"), [("", BLUE), ('color="red"', RED)])
def test_current_color_is_the_text_colour_around_an_inline_svg(own, expected):
    markup = f'<svg viewBox="0 0 1 1" {own}><title>a&nbsp;b</title><path d="M0 0h1v1H0z" fill="currentColor"/></svg>'
    assert shown(load_svg(Assets({}), markup, "", (0, 0, 1, 1))) == list(expected) * 4


def test_an_icon_inherits_a_stroke_that_has_no_stated_width():
    markup = '<svg viewBox="0 0 1 1" fill="none" stroke="red"><path d="M0 .5h1"/></svg>'
    assert shown(load_svg(Assets({}), markup, "")) == list(RED) * 4


def test_an_svg_keeps_its_shape_and_takes_no_colour_from_the_page():
    image = load_svg(Assets({}), '<svg viewBox="0 0 1 2"><rect width="1" height="2"/></svg>', "")
    canvas = new_canvas()
    canvas.rect(0, 0, 1, 1, (1, 1, 1, 1))
    canvas.image(image, 0, 0, 100, 100)
    assert ink_box(canvas.finish()) == pytest.approx([25, 0, 75, 100], abs=0.3)


@pytest.mark.parametrize("group", ["", 'opacity=".5"'])
def test_svg_text_is_set_in_embedded_fonts(group):
    markup = f"""<svg viewBox="0 0 200 200"><g {group}><rect width="9" height="9"/>
        <text x="5" y="50" font-family="Arial">Łódź <tspan font-weight="bold">किताब</tspan></text></g></svg>"""
    pdf = page_of(load_svg(Assets({}), markup, ""))
    assert copied_text(pdf) == "Łódź किताब"
    assert b" no " not in judge("pdffonts", ..., pdf=pdf).stdout


@pytest.mark.parametrize(
    ("text", "fits"),
    [
        ('<text x="10" y="22">{}</text>', True),
        ('<text x="110" y="60" text-anchor="end">{}</text>', True),
        ('<g transform="translate(500)"><rect width="1" height="1"/></g><text x="10" y="40">{}</text>', True),
        ('<text x="60" y="40">{}</text>', False),
        ('<text x="20" y="40" text-anchor="middle">{}</text>', False),
        ('<text x="10" y="11">{}</text>', False),
        ('<text x="300" y="40">{}</text>', False),
        ('<g transform="scale(2)"><text x="10" y="20">{}</text></g>', False),
        ('<text transform="translate(30 20) rotate(90)">{}</text>', False),
        ('<text x="10" y="40">Total <tspan font-weight="bold">{}</tspan></text>', False),
    ],
)
def test_the_edge_of_an_svg_cuts_no_text(text, fits):
    markup = f'<svg viewBox="10 10 100 50">{text.format("1,234,567.00")}</svg>'
    if fits:
        assert copied_text(page_of(load_svg(Assets({}), markup, ""))) == "1,234,567.00"
    else:
        with pytest.raises(DocumentError, match="past its edge"):
            load_svg(Assets({}), markup, "")


def test_a_file_may_have_a_note_beside_its_canvas_but_not_across_its_edge():
    markup = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20"><text x="{}" y="15">Draft</text></svg>'
    assets = Assets({"beside.svg": markup.format(90).encode(), "across.svg": markup.format(20).encode()})
    assert load_image(assets, "beside.svg").fixed_shape == 2
    with pytest.raises(DocumentError, match="past its edge"):
        load_image(assets, "across.svg")


def test_bars_look_the_same_by_the_quick_route_as_by_the_general_one():
    markup = '<svg viewBox="0 0 5 5"{}><rect width="5" height="5" fill="#fff"/><path d="{}" fill="#000"/></svg>'
    bars = "M1 1H4v1H1zM0 3H2v2H0z"
    quick, general = (load_svg(Assets({}), markup.format(extra, bars), "") for extra in ("", ' id="a"'))
    assert quick.objects != general.objects
    assert shown(quick) == quarter_colours(picture(page_of(general)))
    assert largest_difference(picture(page_of(quick)), picture(page_of(general)), blur=2) < 60


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('<image href="{outside}"/>', "not in the template folder"),
        ('<image xlink:href="file://{outside}"/>', "another file system"),
        ('<image href="../outside.png"/>', "outside the template folder"),
        ('<image href="https://example.com/a.png"/>', "network"),
        ('<use href="other.svg#a"/>', "another file"),
        ('<mask id="m"/>', "<mask>"),
        ("<text>王</text>", r"U\+738B"),
        ('<rect width="secret" height="1"/>', r"cannot be drawn \(ValueError\)\. Save"),
        ("<g>", "not well-formed"),
    ],
)
def test_what_an_svg_may_not_do_is_refused(content, reason, tmp_path):
    outside = tmp_path / "outside.png"
    outside.write_bytes(saved(quarters()))
    with pytest.raises(DocumentError, match=reason):
        load_svg(Assets({}), f"<svg>{content.format(outside=outside)}</svg>", "")


def test_an_svg_cannot_read_a_file_through_an_entity(tmp_path):
    (tmp_path / "private").write_text("private")
    markup = f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{tmp_path}/private">]><svg {XMLNS}><text>&e;</text></svg>'
    with pytest.raises(DocumentError, match="not well-formed"):
        loaded(markup.encode())
