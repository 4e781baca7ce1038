"""The style sheet that every document starts from, after the rendering section of the HTML standard."""

DEFAULT_CSS = """
html, body, div, p, address, article, aside, blockquote, center, dd, details, dl, dt, fieldset, figcaption, figure,
footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, legend, main, menu, nav, ol, pre, search, section, summary,
ul { display: block }
head, link, meta, script, style, template, title, datalist, dialog, rp, [hidden], input[type=hidden] { display: none }
li { display: list-item }
button, input, select, textarea { display: inline-block; border: 1px solid gray; padding: 1px 2px }
table { display: table; border-spacing: 2px; box-sizing: border-box; text-indent: 0 }
caption { display: table-caption; text-align: center }
colgroup { display: table-column-group }
col { display: table-column }
thead { display: table-header-group; vertical-align: middle }
tbody { display: table-row-group; vertical-align: middle }
tfoot { display: table-footer-group; vertical-align: middle }
tr { display: table-row; vertical-align: inherit }
td, th { display: table-cell; padding: 1px; vertical-align: inherit }
td[nowrap], th[nowrap], nobr { white-space: nowrap }

body { margin: 8px }
p, dl, ol, ul, menu, pre { margin: 1em 0 }
blockquote, figure { margin: 1em 40px }
dd { margin-inline-start: 40px }
ol, ul, menu { padding-inline-start: 40px; counter-reset: list-item }
ol { list-style-type: decimal }
ul { list-style-type: disc }
:is(ol, ul) :is(ol, ul) { margin: 0 }
:is(ol, ul) ul { list-style-type: circle }
:is(ol, ul) :is(ol, ul) ul { list-style-type: square }
hr { margin: .5em auto; border: solid; border-width: 1px 0 0; padding-bottom: 1px; color: gray }
fieldset { margin: 0 2px; padding: .35em .75em .625em; border: 1px solid gray }
h1 { font-size: 2em; margin: .67em 0 }
h2 { font-size: 1.5em; margin: .83em 0 }
h3 { font-size: 1.17em; margin: 1em 0 }
h4 { margin: 1.33em 0 }
h5 { font-size: .83em; margin: 1.67em 0 }
h6 { font-size: .67em; margin: 2.33em 0 }
h1, h2, h3, h4, h5, h6 { font-weight: bold; break-after: avoid; break-inside: avoid }

b, strong { font-weight: bolder }
th { font-weight: bold }
address, cite, dfn, em, i, var { font-style: italic }
code, kbd, pre, samp, tt { font-family: monospace }
pre { white-space: pre }
textarea { white-space: pre-wrap }
big { font-size: larger }
small, sub, sup { font-size: smaller }
sub { vertical-align: sub; line-height: normal }
sup { vertical-align: super; line-height: normal }
u, ins { text-decoration: underline }
s, strike, del { text-decoration: line-through }
a[href] { color: #0000ee; text-decoration: underline }
mark { background: yellow; color: black }
center { text-align: -webkit-center }
[lang] { --nextstream-casing: initial }
[lang|=tr i], [lang|=az i] { --nextstream-casing: turkic }
[lang|=el i] { --nextstream-casing: greek }
bdi { unicode-bidi: isolate }
rt { font-size: smaller }
rt::before { content: "(" }
rt::after { content: ")" }
q::before { content: open-quote }
q::after { content: close-quote }

@page { margin: 75px }
"""
