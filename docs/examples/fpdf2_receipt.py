"""A custom renderer that uses fpdf2 directly: renderer="fpdf2_receipt:render"."""

from fpdf import FPDF

from airflow_provider_nextstream.model.manifest import Manifest


def render(manifest: Manifest) -> FPDF:
    pdf = FPDF()
    pdf.add_page()
    # Helvetica covers Latin-1 only, and other text raises. For more, load a font with add_font().
    pdf.set_font("Helvetica", "B", 18)
    pdf.cell(text=f"Receipt {manifest.data['number']}", h=14, new_x="LMARGIN", new_y="NEXT")
    pdf.set_font("Helvetica", size=11)
    with pdf.table(text_align=("LEFT", "RIGHT"), borders_layout="HORIZONTAL_LINES") as table:
        table.row(("Item", "Amount"))
        for line in manifest.data["lines"]:
            table.row((line["description"], f"EUR {line['amount']:.2f}"))
    return pdf
