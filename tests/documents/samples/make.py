"""Writes the samples beside it, with other libraries than those that read them.

pip install reportlab python-docx openpyxl pillow, then run it. Their contents are made up.
"""

import os
from datetime import date, datetime, time
from pathlib import Path

import docx
import openpyxl
from PIL import Image, ImageDraw
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

os.chdir(Path(__file__).parent)


def pdf(name: str, pages: list[list[str] | None], lock: StandardEncryption | None = None) -> None:
    """A page is its lines, or None for a picture of text."""
    canvas = Canvas(name, encrypt=lock, invariant=True)
    for lines in pages:
        if lines is None:
            scan = Image.new("L", (120, 30), "white")
            ImageDraw.Draw(scan).text((5, 10), "Signed in ink")
            canvas.drawImage(ImageReader(scan), 72, 700)
        for number, line in enumerate(lines or []):
            canvas.drawString(72, 780 - 16 * number, line)
        canvas.showPage()
    canvas.save()


TERMS = [["Terms of delivery", "Müller & Söhne ship within 3 days."], ["The warranty lasts 36 months."]]
pdf("terms.pdf", [*TERMS, None])
pdf("scanned.pdf", [None, None])
pdf("locked.pdf", TERMS, StandardEncryption("secret", strength=128))
pdf("no-printing.pdf", TERMS, StandardEncryption("", "owner", canPrint=0, strength=128))
clause = "Clause {}.{}: the supplier keeps every lamp dry until it is delivered."
pdf("long.pdf", [[clause.format(page, line) for line in range(1, 41)] for page in range(1, 21)])

letter = docx.Document()
letter.add_heading("Offer", 1)
letter.add_paragraph("Dear Müller & Söhne, ").add_run("we offer <two> lamps.").bold = True
letter.add_paragraph("Free delivery", "List Bullet")
table = letter.add_table(2, 2)
for at, text in enumerate(["Lamp", "Price", "Heron", "129"]):
    table.cell(at // 2, at % 2).text = text
letter.save("offer.docx")

book = openpyxl.Workbook()
book.active.title = "Empty"
orders = book.create_sheet("Orders")
for row in [
    ["Orders in 2026"],
    [],
    ["Order", "Day", "Packed", "Opens", "Amount", "Paid"],
    ["007", date(2026, 12, 31), datetime(2026, 12, 31, 14, 30), time(9, 5), 1234.56, True],
    [],
    [8, date(2026, 4, 3), datetime(2026, 4, 3), time(18), "#N/A", False],
]:
    orders.append(row)
stock = book.create_sheet("Stock")
stock.append(["Lamp", "Left"])
stock.append(["Heron", 4])
book.save("orders.xlsx")

book = openpyxl.Workbook()
for row in [
    ["Region", "Town", "Sales", "Budget"],
    ["North", "Kiel", 1, 100],
    [None, "Husum", 2],
    [None, "Heide", 4],
    ["South", "Ulm", 8, 50],
    [],
    [None, "Online", 16, 20],
]:
    book.active.append(row)
for region in ["A2:A4", "D2:D4", "A5:A6"]:
    book.active.merge_cells(region)
book.save("merged.xlsx")

ROWS = [
    ("00123", "Müller & Söhne", "Süd", "31.12.2026", "1.234,56", "2026-12-31", "1234.56"),
    ("00124", "Bäckerei Groß", "Nord", "03.11.2026", "980,00", "2026-11-03", "980"),
    ("00125", "=1+1", "Süd", "15.11.2026", "-20,50", "2026-11-15", "-20.5"),
    ("00126", "Café Öztürk", "Köln", "01.12.2026", "2.000,00", "2026-12-01", "2000"),
]
HEADINGS = ("Nr", "Kunde", "Region", "Datum", "Umsatz in €")
german = ["sep=;", "Umsätze im 4. Quartal;;;;", ";;;;", ";".join(HEADINGS)]
german += [";".join(row[:5]) for row in ROWS[:2]] + [";;;;"] + [";".join(row[:5]) for row in ROWS[2:]]
Path("umsatz.csv").write_bytes("\r\n".join([*german, ""]).encode("cp1252"))
clean = [",".join(HEADINGS)] + [",".join(row[:3] + row[5:]) for row in ROWS]
Path("clean.csv").write_bytes("\n".join([*clean, ""]).encode())
