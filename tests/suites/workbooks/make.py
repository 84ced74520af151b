"""Writes the workbooks beside it again. It needs openpyxl, XlsxWriter and LibreOffice."""

import datetime as dt
import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HERE = Path(__file__).parent
CELLS = {
    "text": (" Zürich,\n東京 ", None),
    "rich": (CellRichText("very ", TextBlock(InlineFont(b=True), "bold")), None),
    "whole": (391, None),
    "long": (123456789012345, None),
    "small": (0.00000012, None),
    "noise": (0.1 + 0.2, None),
    "grouped": (1234567.5, "#,##0.00"),
    "money": (-4.5, '"$"#,##0.00;[Red]\\("$"#,##0.00\\)'),
    "euros": (12, "#,##0.00\\ [$€-407]"),
    "unit": (2.5, '0.0" kg"'),
    "percent": (0.07, "0%"),
    "percent typed finer": (0.125, "0%"),
    "fraction": (1 / 3, "# ?/?"),
    "scientific": (12500, "0.00E+00"),
    "postcode": (501, "00000"),
    "phone": (2025550143, "\\(000\\)\\ 000\\-0000"),
    "digits as text": ("007", "@"),
    "boolean": (False, None),
    "date": (dt.date(2024, 3, 4), "dd/mm/yyyy"),
    "long date": (dt.date(1969, 7, 20), "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy"),
    "midnight": (dt.datetime(2024, 2, 29), None),
    "date and time": (dt.datetime(2024, 3, 4, 9, 5), None),
    "day": (dt.date(2024, 3, 14), "d-mmm"),
    "month": (dt.date(2024, 3, 1), "mmm-yy"),
    "time": (dt.time(14, 30), "h:mm AM/PM"),
    "seconds": (dt.time(0, 0, 10), None),
    "duration": (dt.timedelta(hours=36, minutes=30), None),
}
FORMULAS = {
    "product": ("=17*23", None),
    "price": ("=19.99*1.0825", "0.00"),
    "joined": ('="a"&"b"', None),
    "nothing": ('=""', None),
    "test": ("=1<2", None),
    "next day": ("=DATE(2024,12,31)+1", "yyyy-mm-dd"),
    "error": ("=1/0", None),
}


def table(cells, **options):
    book = openpyxl.Workbook(**options)
    book.active.append(["kind", "value"])
    for kind, (value, number_format) in cells.items():
        book.active.append([kind, value])
        if number_format:
            book.active.cell(book.active.max_row, 2).number_format = number_format
    return book


def several_sheets():
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    book.active["A1"], book.active["A3"] = "Our questions", "See the next tab."
    old = book.create_sheet("Old")
    old.sheet_state = "hidden"
    quiz, spare = book.create_sheet("Quiz"), book.create_sheet("Spare")
    for sheet in (old, spare):
        sheet.append(["prompt", "expected"])
        sheet.append([sheet.title, 1])
    for row in (["Week 1"], [], ["passage", "prompt", "expected"], ["Ann is 7.", "Who?", "Ann"]):
        quiz.append(row)
    quiz.append([None, "How old?", 7])
    quiz.merge_cells("A1:C1")
    quiz.merge_cells("A4:A6")
    quiz.row_dimensions[5].hidden = True
    quiz["F40"].number_format = "0.00"  # formatted, but empty
    return book


def through_libreoffice(source, target):
    with tempfile.TemporaryDirectory() as folder:
        kind = target.rpartition(".")[2]
        profile = f"-env:UserInstallation=file://{folder}/profile"
        command = ["soffice", profile, "--convert-to", kind, "--outdir", folder, HERE / source]
        subprocess.run(command, check=True)
        shutil.copy(next(Path(folder).glob(f"*.{kind}")), HERE / target)


table(CELLS).save(HERE / "cells-openpyxl.xlsx")
table(CELLS, iso_dates=True).save(HERE / "cells-iso-dates.xlsx")
from_1904 = table(CELLS)
from_1904.epoch = CALENDAR_MAC_1904
from_1904.save(HERE / "cells-1904.xlsx")
table(FORMULAS).save(HERE / "formulas-openpyxl.xlsx")
several_sheets().save(HERE / "sheets-openpyxl.xlsx")
with xlsxwriter.Workbook(HERE / "formulas-xlsxwriter.xlsx") as written:
    written.add_worksheet().write_row(0, 0, ["product", "=17*23"])
for name in ("cells", "formulas", "sheets"):
    through_libreoffice(f"{name}-openpyxl.xlsx", f"{name}-libreoffice.xlsx")
through_libreoffice("formulas-openpyxl.xlsx", "old.xls")
through_libreoffice("formulas-openpyxl.xlsx", "open-document.ods")
