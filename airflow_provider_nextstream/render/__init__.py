"""A manifest to PDF bytes: template, style, layout, paint, finishing. No I/O beyond the template folder."""
