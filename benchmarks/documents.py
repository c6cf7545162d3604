"""Render the document benchmark: `python benchmarks/documents.py OUT`.

Writes the media and OUT/documents.jsonl, which holds true and false records of each document.
"""

import argparse
import io
import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from ruamel.yaml import YAML

SEED = 16
SCALE = 2.5  # Pixels per point.
SLOT = re.compile(r"<(\w+)\|([^|>]+)\|(!?)([^|>]+)>")
STYLES = {"# ": ("-Bold", 14), "* ": ("-Bold", 10), "~ ": ("", 8)}


def register_fonts() -> None:
    """Load the DejaVu fonts that come with matplotlib."""
    folder = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    for family in ("Sans", "SansMono", "Serif"):
        for name in (family, f"{family}-Bold"):
            pdfmetrics.registerFont(TTFont(name, f"{folder}/DejaVu{name}.ttf"))


def typeset(document: dict[str, Any], rng: np.random.Generator) -> bytes:
    """Lay a document out as a text PDF. Text that overlaps or leaves the page is an error."""
    width, height = document["size"]
    margin = 50 if width > 550 else 16
    span, top = width - 2 * margin, height - margin
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(width, height), invariant=True)
    y, columns = top, ["0"]
    for line in document["page"].splitlines():
        canvas.setFillColor("black")
        if line.startswith("@ "):
            columns = line.split()[1:]
        elif line == "===":
            canvas.showPage()
            y = top
        elif line == "---":
            canvas.setLineWidth(0.5)
            canvas.line(margin, y - 7, width - margin, y - 7)
            y -= 10
        elif line == ":::":
            y -= 36
            for x in range(width // 2 - 90, width // 2 + 90, 4):
                canvas.rect(x, y, rng.uniform(0.8, 3.2), 28, stroke=0, fill=1)
        else:
            weight, size = STYLES.get(line[:2], ("", 10))
            font, edge = document["font"] + weight, 0.0
            y -= size * (1.9 if margin > 16 else 1.55)
            canvas.setFont(font, size)
            if line.startswith("# "):
                canvas.setFillColor(document["look"].get("colour", "black"))
            cells = (line[2:] if line[:2] in STYLES else line).split("|")
            for cell, column in zip(map(str.strip, cells), columns[: len(cells)], strict=True):
                length = pdfmetrics.stringWidth(cell, font, size)
                shift = {"r": length, "c": length / 2}.get(column[-1], 0)
                left = margin + float(column.rstrip("rc")) * span - shift
                if left < edge + 3 or left + length > width - 3 or y < 8:
                    raise ValueError(f"{document['file']}: {cell!r} does not fit")
                canvas.drawString(left, y, cell)
                edge = left + length
    canvas.save()
    return buffer.getvalue()


def weather(image: Image.Image, look: dict[str, Any], rng: np.random.Generator) -> Image.Image:
    """Make a clean page look faded, scanned, photographed or turned."""
    photo = look.get("photo")
    if look.get("faded"):
        strength = np.linspace(0.45, 0.25, image.width)[None, :, None]
        image = Image.fromarray((255 - (255 - np.asarray(image)) * strength).astype(np.uint8))
    ground = (104, 84, 66) if photo else (255, 255, 255)
    smooth = Image.Resampling.BICUBIC
    image = image.rotate(look.get("angle", 0), smooth, expand=True, fillcolor=ground)
    if photo:
        w, h = image.size
        corners = (-70, -50, -25, h + 40, w + 30, h + 50, w + 75, -35)
        size = (w + 100, h + 90)
        image = image.transform(size, Image.Transform.QUAD, corners, smooth, fillcolor=ground)
    if photo or look.get("scan"):
        pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.7)), dtype=float)
        light = np.linspace(0.98, 0.72 if photo else 0.95, image.height)[:, None, None]
        pixels = pixels * light + rng.normal(0, 4, (image.height, image.width, 1))
        image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return image.rotate(look.get("turn", 0), expand=True)


def render(document: dict[str, Any], path: Path, rng: np.random.Generator) -> None:
    """Write a document as a text PDF, a scanned PDF or a picture."""
    pdf = typeset(document, rng)
    if document["look"].get("text"):
        path.write_bytes(pdf)
        return
    with pypdfium2.PdfDocument(pdf) as pages:
        (page,) = pages
        image = page.render(scale=SCALE).to_pil().convert("RGB")
    image = weather(image, document["look"], rng)
    image.save(path, quality=80, resolution=72 * SCALE, creationDate=None, modDate=None)


def rows(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each true context, then its variants with one false value."""
    for form in ("json", "prose"):
        text = " ".join(document[form].split()).replace(";; ", "\n")
        row = {"media": document["file"], "form": form}
        yield {**row, "context": SLOT.sub(r"\2", text), "false": None}
        for slot in SLOT.finditer(text):
            field, _, misplaced, written = slot.groups()
            changed = text[: slot.start()] + written + text[slot.end() :]
            kind = "misplaced" if misplaced else "replaced"
            false = {"kind": kind, "field": field, "written": written}
            yield {**row, "context": SLOT.sub(r"\2", changed), "false": false}


def main() -> None:
    """Write the media and the rows to the folder that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    Image.init()  # The PDF writer needs the JPEG writer.
    register_fonts()
    documents = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))
    with (out / "documents.jsonl").open("w", encoding="utf-8") as file:
        for index, document in enumerate(documents):
            render(document, out / document["file"], np.random.default_rng([SEED, index]))
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows(document))


if __name__ == "__main__":
    main()
