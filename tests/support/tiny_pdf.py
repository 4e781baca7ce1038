"""The smallest real PDF, for custom renderers in tests: `renderer="tests.support.tiny_pdf:render"`."""


def tiny_pdf(text):
    """A valid one-page PDF whose bytes differ for each text."""
    content = b"BT /F 12 Tf 20 50 Td <%s> Tj ET" % text.encode().hex().encode()
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Resources%s/Contents 4 0 R>>" % font,
        b"<</Length %d>>\nstream\n%s\nendstream" % (len(content), content),
    ]
    body, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, pdf_object in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, pdf_object)
    return body + table + b"trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(body)


def render(manifest):
    return tiny_pdf(repr(manifest.data))
