#let data = json(bytes(sys.inputs.data))
#let (brand, tint, muted, rule) = ("#0f5c63", "#eef5f5", "#62727a", "#dbe3e5").map(rgb)
#let small(body) = text(8pt, muted, body)
#let pairs(rows, side) = grid(columns: (auto, 1fr), column-gutter: 5mm, row-gutter: 1mm, align: (left, side),
  ..rows.map(((name, value)) => (text(muted, name), value)).flatten())

#set document(title: data.title)
#set text(font: sys.inputs.family, size: 9.5pt, fill: rgb("#1d2a2e"), top-edge: 1em, bottom-edge: -0.45em)
#set par(leading: 0pt, spacing: 4mm)
#set page(paper: "a4", margin: (x: 20mm, top: 22mm, bottom: 26mm),
  header: context if here().page() > 1 { text(7.5pt, muted, data.running_head) },
  footer: context text(7.5pt, muted)[
    #data.footer.join(linebreak()) #h(1fr) Page #counter(page).display() of #counter(page).final().first()
  ])

#grid(columns: (15.5mm, 1fr, auto), align: horizon, image("logo.svg", width: 12mm),
  text(16pt, brand, weight: "bold", data.brand), text(20pt, muted, data.kind))
#v(15mm)
#grid(columns: (1fr, 64mm), rows: 37mm,
  [#text(7pt, muted, data.sender) \ #strong(data.customer) \ #data.address.join(linebreak())],
  text(9pt, pairs(data.facts, right)))

#if "summary" in data {
  grid(columns: (1fr,) * 4, column-gutter: 3mm, ..data.summary.map(((name, value)) =>
    block(width: 100%, fill: tint, radius: 2mm, inset: 3mm)[#small(name) \ #text(12pt, weight: "bold", value)]))
}
#if "rows" in data {
  set text(data.table_size * 1pt)
  table(
    columns: data.widths.map(width => width * 1mm),
    align: range(data.widths.len()).map(x => if x < data.text_columns { left } else { right }),
    inset: (x: 3mm, y: 1.5mm),
    stroke: (bottom: 0.5pt + rule, rest: none),
    fill: (_, y) => if y == 0 { brand },
    table.header(..data.headings.map(name => text(8pt, white, weight: "bold", name))),
    ..data.rows.map(row => row.map(cell => if type(cell) == array [#cell.first() \ #small(cell.last())] else { cell })).flatten(),
  )
  align(right, table(columns: (42mm, 34mm), align: (left, right), stroke: none,
    fill: (_, y) => if y == data.totals.len() - 1 { tint },
    ..data.totals.slice(0, -1).flatten(), ..data.totals.last().map(strong)))
}
#if "payment" in data {
  block(breakable: false, stroke: 0.5pt + rule, radius: 2mm, inset: 3mm, grid(columns: (1fr, 30mm), align: horizon,
    text(9pt)[#text(brand, weight: "bold")[How to pay] \ #data.request #pairs(data.payment, left)],
    align(center)[#image(bytes(sys.inputs.qr), width: 28mm) #small[Scan to pay]]))
}
#if "paragraphs" in data {
  set text(10.5pt)
  text(14pt, brand, weight: "bold", data.title)
  parbreak()
  data.paragraphs.join(parbreak())
  v(12mm)
  [#strong(data.signed_by) \ #small(data.company)]
}
