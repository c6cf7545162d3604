"""Documents for the tests. In a line, "|" parts the columns."""

import io

import pypdfium2
from reportlab.pdfgen.canvas import Canvas


def pdf(pages, *, password=None, extra=None, size=(420, 420)):
    canvas = Canvas(file := io.BytesIO(), size, encrypt=password, invariant=True)
    for lines in pages:
        for row, line in enumerate(lines):
            cells = line.split("|")
            for column, cell in enumerate(cells):
                left = 30 + (column and 360 - 75 * (len(cells) - column))
                canvas.drawString(left, size[1] - 40 - 22 * row, cell)
        if extra:
            extra(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def picture(lines, scale=2):
    return pypdfium2.PdfDocument(pdf([lines]))[0].render(scale).to_pil().convert("RGB")
