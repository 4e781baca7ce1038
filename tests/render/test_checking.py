from airflow_provider_nextstream.model.rendering import RenderSettings
from airflow_provider_nextstream.render.renderer import check_templates
from tests.support.templates import folder


def check(files, names=None):
    problems = check_templates(RenderSettings(templates=folder(files)), names)
    return [(problem.file, problem.line, problem.refuses) for problem in problems]


def test_every_file_that_does_not_compile_is_named_with_its_line():
    files = {
        "good.html": "{{ a|money('EUR') }}{% include 'x.html' ignore missing %}{% include name %}",
        "syntax.html": "\n{% for %}",
        "filter.html": "{% if a %}\n\n{{ a|monny }}{% endif %}",
        "test.html": "{% if a is nul %}{% endif %}",
        "link.html": "\n{% extends 'absent.html' %}",
        "outside.html": "\n{% include '../x.html' %}",
        "latin.html": "é".encode("cp1252"),
        "notes.txt": "{% for %}",
    }
    assert check(files) == [
        ("filter.html", 3, True),
        ("latin.html", 1, True),
        ("link.html", 2, True),
        ("outside.html", 2, True),
        ("syntax.html", 2, True),
        ("test.html", 1, True),
    ]


def test_named_templates_are_followed_to_what_they_use_and_no_further():
    files = {
        "a.html": "{% extends 'layouts/base.html' %}",
        "layouts/base.html": '<link rel="stylesheet" href="/style.css"><div><p>{% include "a.html" %}',
        "style.css": "p { color: red }\np { box-shadow: 0 0 1px red }\ndiv { column-count: 2 }",
        "unused.html": "{% for %}",
    }
    assert check(files, ["a.html"]) == [("style.css", 2, False), ("style.css", 3, True)]


def test_a_rule_counts_only_if_some_template_could_match_it():
    files = {
        "a.html": """<link rel=stylesheet href=all.css><p class="w-1/2 {{ 'Late' if a > b }}">spare""",
        "b.html": "<table id=sums><td {% if a > b %}class=wide{% endif %}></table>",
        "all.css": """.spare, dialog, p .spare { columns: 2; cursor: help; background: url(https://example.com/a.png) }
            .spare { &:has(b) { color: red } }
            .spare, .w-1\\/2 { zoom: 2 }
            .Late { zoom: 2 }
            #sums > tbody .wide { zoom: 2 }""",
    }
    assert check(files) == [("all.css", line, True) for line in (3, 4, 5)]


def test_a_named_template_must_exist():
    assert check({}, ["invoice.html"]) == [("invoice.html", 1, True)]
