"""Workbooks as openpyxl, XlsxWriter and LibreOffice save them. workbooks/make.py wrote them."""

import io
import zipfile
from pathlib import Path

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.table import xlsx
from local_llm_bench.suites.table.xlsx import read_workbook

CELLS = {
    "kind": "value",
    "text": "Zürich,\n東京",
    "rich": "very bold",
    "whole": "391",
    "long": "123456789012345",
    "small": "0.00000012",
    "noise": "0.3",
    "grouped": "1234567.50",
    "money": "-$4.50",
    "euros": "€12.00",
    "unit": "2.5 kg",
    "percent": "7%",
    "percent typed finer": "12.5%",
    "fraction": "1/3",
    "scientific": "12500",
    "postcode": "00501",
    "phone": "(202) 555-0143",
    "digits as text": "007",
    "boolean": "FALSE",
    "date": "2024-03-04",
    "long date": "1969-07-20",
    "midnight": "2024-02-29",
    "date and time": "2024-03-04 09:05",
    "day": "14 March",
    "month": "2024-03",
    "time": "14:30",
    "seconds": "00:00:10",
    "duration": "36:30",
}


def saved(name):
    return (Path(__file__).parent / "workbooks" / name).read_bytes()


def edited(name, *changes):
    source, out = zipfile.ZipFile(io.BytesIO(saved(name))), io.BytesIO()
    parts = {part: source.read(part).decode() for part in source.namelist()}
    for old, new in changes:
        assert any(old in text for text in parts.values()), old
        parts = {part: text.replace(old, new) for part, text in parts.items()}
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as target:
        for part, text in parts.items():
            target.writestr(part, text)
    return out.getvalue()


def values(data, warnings=None):
    rows = read_workbook(data, None, [] if warnings is None else warnings).rows
    return dict(cells for _, cells in rows)


@pytest.mark.parametrize("saved_by", ["openpyxl", "libreoffice", "1904", "iso-dates"])
def test_cells_come_as_a_clean_csv_has_them(saved_by):
    warnings = []
    assert values(saved(f"cells-{saved_by}.xlsx"), warnings) == CELLS
    assert not warnings


def test_a_strict_workbook_reads_the_same():
    old, new = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    names = ["spreadsheetml/2006/main", "officeDocument/2006/relationships"]
    changes = [(old + name, new + name.replace("2006/", "")) for name in names]
    assert values(edited("cells-iso-dates.xlsx", *changes)) == CELLS


def test_escapes_are_undone_and_reading_aids_left_out():
    text = '>a_x000D_\nb_x005F_x000D_</t><rPh sb="0" eb="1"><t>エー</t></rPh>'
    assert values(edited("cells-libreoffice.xlsx", (">007</t>", text)))["digits as text"] == (
        "a\nb_x000D_"
    )


def test_a_formula_gives_its_saved_value_as_it_is_shown():
    warnings = []
    assert values(saved("formulas-libreoffice.xlsx"), warnings) == {
        "kind": "value",
        "product": "391",
        "price": "21.64",
        "joined": "ab",
        "nothing": "",
        "test": "TRUE",
        "next day": "2025-01-01",
        "error": "#DIV/0!",
    }
    assert warnings == ["Some cells hold an error in place of a value: B8 (#DIV/0!)."]


@pytest.mark.parametrize("saved_by", ["openpyxl", "libreoffice"])
def test_the_first_visible_table_is_read_and_the_others_are_named(saved_by):
    data, warnings = saved(f"sheets-{saved_by}.xlsx"), []
    book = read_workbook(data, None, warnings)
    assert (book.sheet, book.sheets) == ("Quiz", ["Read me", "Quiz", "Spare"])
    assert book.rows == [
        (1, ["Week 1", "", ""]),
        (3, ["passage", "prompt", "expected"]),
        (4, ["Ann is 7.", "Who?", "Ann"]),
        (5, ["Ann is 7.", "How old?", "7"]),
    ]
    assert "not Read me, Spare" in warnings[0]
    assert "Hidden or filtered rows" in warnings[1]

    warnings = []
    assert read_workbook(data, "spare", warnings).rows[1] == (2, ["Spare", "1"])
    assert not warnings
    with pytest.raises(InputError, match=r"no sheet .Quizz., only Read me, Quiz, Spare"):
        read_workbook(data, "Quizz", [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (saved("formulas-openpyxl.xlsx"), r"no saved value \(B2, B3"),
        (saved("formulas-xlsxwriter.xlsx"), r"no saved value \(B1\)"),
        (saved("old.xls"), "old .xls"),
        (saved("open-document.ods"), r"\.ods"),
        (saved("old.xls") + "EncryptedPackage".encode("utf-16-le"), "has a password"),
        (saved("cells-openpyxl.xlsx")[:3000], "damaged"),
        (b"prompt,expected\n", "not an .xlsx"),
        (edited("cells-openpyxl.xlsx", ("<v>391", "<v>x")), "damaged"),
        (edited("cells-openpyxl.xlsx", ("<worksheet", "<!DOCTYPE a><worksheet")), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_workbook(data, None, [])


def test_size_is_limited(monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_UNPACKED", 10**6)
    monkeypatch.setattr(xlsx, "MOST_CELLS", 10**5)
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        values(edited("cells-openpyxl.xlsx", ("<sheetData>", "<sheetData>" + " " * 10**6)))
    with pytest.raises(InputError, match="more than 100,000 cells"):
        values(edited("cells-openpyxl.xlsx", ('r="B4"', 'r="XFD4"')))
