#let data = json(bytes(sys.inputs.data))
#set document(title: data.title, date: datetime(year: 2026, month: 7, day: 1))
#set text(font: sys.inputs.family, size: 9pt, lang: data.language, top-edge: 9pt, bottom-edge: -3pt)
#set par(leading: 0pt, spacing: 8pt)
#set page(paper: "a4", margin: 20mm, footer: context align(center, text(8pt, dir: ltr)[
  Page #counter(page).display() of #counter(page).final().first()
]))

#image("logo.png", width: 40mm, height: 12mm)
#text(18pt, weight: "bold", top-edge: 18pt, bottom-edge: -6pt, data.title)

#strong(data.customer) \ #data.address.join(linebreak())

#if "lines" in data {
  table(
    columns: (14%, 48%, 10%, 14%, 14%),
    align: (start, start, right, right, right),
    inset: (x: 4pt, y: 3pt),
    stroke: (bottom: 0.5pt + rgb("#cccccc"), rest: none),
    fill: (_, y) => if y == 0 { rgb("#0f5c63") },
    table.header(..("Item", "Description", "Qty", "Price", "Amount").map(name => text(white, weight: "bold", name))),
    ..data.lines.map(line => (line.item, line.description, line.quantity, line.price, line.amount)).flatten(),
  )
  align(right, strong("Total " + data.total))
} else {
  data.paragraphs.join(parbreak())
}
