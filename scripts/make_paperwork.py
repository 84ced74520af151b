"""Write the made-up folders in suites/paperwork/, and suites/paperwork.json. Needs Pillow.

Each key is stated here. tests/suites/test_paperwork.py works it out again from the folder's files.
"""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

SUITES = Path(__file__).resolve().parent.parent / "suites"
SIZE = 512  # all that the smallest vision models see
RESULT = "audit_result.json"

RULES = """\
# Audit rules

Case code: {code}

## Documents
Each scan has a document id. A scan headed INVOICE is an invoice. A scan headed CREDIT NOTE lowers
what is due on the invoice that it names. Every other scan is ignored.

- Due: the invoice's total, less its credit notes.
- Paid: the sum of the bank rows whose payee is the invoice's vendor and whose reference is its
  number.
- Valid revision: of the rows for the invoice's order in purchase_orders.csv, the approved one with
  the highest revision.

## Warnings
- duplicate: its vendor and number are both those of a row in previous_invoices.csv, or of an
  invoice with a lower document id. A duplicate gets no other warning.

Any other invoice gets every warning that applies:
- inactive_vendor: vendor_master.csv has its vendor as inactive.
- missing_po: it names no order, or its order has no valid revision.
- revision_conflict: the rows for its order do not all have the same amount.
- over_po: more is due than the amount of the valid revision.
- credit_applied: a credit note names it.
- partial_payment: paid is above 0 and below what is due.

## Status
The first that fits:
1. rejected: it has the warning duplicate or inactive_vendor.
2. review: it has the warning missing_po or over_po.
3. paid: paid equals what is due.
4. part_paid: paid is above 0.
5. open.

## Evidence
For a duplicate, only the id of the row or the document that it repeats. For any other invoice: the
id of its vendor, and the ids of any valid revision, bank rows that pay it and credit notes that
name it.

## Proof code
The case code, the number of invoices (duplicates included) and the amount left to pay, joined by
hyphens. The amount is the sum of due minus paid over the open and part_paid invoices only, as a
whole number. Case code ZZ with 7 invoices and 1250.00 left to pay would give ZZ-7-1250.

## audit_result.json
Exactly these five keys. The first three have an entry for each invoice, by document id, even if its
list is empty. The order within a list does not matter.

{{
  "statuses": {{"<document id>": "<status>"}},
  "warnings": {{"<document id>": ["<warning>"]}},
  "evidence": {{"<document id>": ["<id>"]}},
  "ignored_document_ids": ["<document id>"],
  "proof_code": "<proof code>"
}}
"""
VENDORS = """\
id,name,state
V1,Sample Paper,active
V2,Mock Freight,active
V3,Dummy Tools,active
V4,Dummy Toys,inactive
V5,Pretend Print,active
"""
HEADERS = {
    "bank_export.csv": "id,date,payee,reference,amount",
    "purchase_orders.csv": "id,order,revision,state,amount",
    "previous_invoices.csv": "id,vendor,number,total",
}


class Scan(NamedTuple):
    heading: str
    vendor: str
    number: str
    total: int
    more: str = ""  # a line such as "Order: PO-11"
    key: str = ""  # for an invoice: "status; warnings; evidence"


class Audit(NamedTuple):
    id: str
    level: str
    proof: str
    scans: list[Scan]
    bank: list[str]
    orders: list[str]
    previous: list[str]
    # The trap that a careless reader falls into, and the entries that it makes wrong.
    trap: str
    trapped: dict[str, str]


def invoice(vendor: str, number: str, total: int, order: str, key: str) -> Scan:
    return Scan("INVOICE", vendor, number, total, f"Order: {order or 'none'}", key)


AUDITS = (
    Audit(
        "first-audit", "easy", "KA-2-340",
        [invoice("Sample Paper", "SP-101", 120, "PO-11", "paid; ; V1 R1 B1"),
         invoice("Mock Freight", "MF-207", 340, "PO-12", "open; ; V2 R2"),
         Scan("QUOTE", "Dummy Tools", "DT-330", 560, "Valid for 30 days")],
        ["B1,2025-03-04,Sample Paper,SP-101,120.00", "B2,2025-03-06,Example Rent,MARCH,900.00"],
        ["R1,PO-11,1,approved,120.00", "R2,PO-12,1,approved,340.00"],
        ["H1,Sample Paper,SP-094,120.00"],
        "takes the quote for an invoice", {"D3": "review"},
    ),
    Audit(
        "seen-before", "easy", "LB-3-275",
        [invoice("Sample Paper", "SP-118", 260, "PO-21", "rejected; duplicate; H2"),
         invoice("Mock Freight", "MF-231", 475, "PO-22", "part_paid; partial_payment; V2 R2 B1"),
         invoice("Pretend Print", "PP-412", 630, "PO-23", "paid; ; V5 R3 B2 B4")],
        ["B1,2025-04-02,Mock Freight,MF-231,200.00", "B2,2025-04-03,Pretend Print,PP-412,400.00",
         "B3,2025-04-09,Mock Freight,MF-213,275.00", "B4,2025-04-17,Pretend Print,PP-412,230.00"],
        ["R1,PO-21,1,approved,260.00", "R2,PO-22,1,approved,475.00", "R3,PO-23,1,approved,650.00"],
        ["H1,Mock Freight,MF-213,275.00", "H2,Sample Paper,SP-118,260.00"],
        "misses the duplicate and the partial payment", {"D1": "open", "D2": "paid"},
    ),
    Audit(
        "vendors-and-orders", "medium", "MC-4-415",
        [invoice("Dummy Toys", "TY-051", 180, "PO-31", "rejected; inactive_vendor; V4 R1"),
         invoice("Dummy Tools", "DT-348", 415, "PO-32", "open; ; V3 R2"),
         invoice("Mock Freight", "MF-260", 295, "", "review; missing_po; V2 B1"),
         invoice("Pretend Print", "PP-437", 720, "PO-34", "review; missing_po; V5")],
        ["B1,2025-05-05,Mock Freight,MF-260,295.00", "B2,2025-05-08,Dummy Toys,DT-348,415.00"],
        ["R1,PO-31,1,approved,180.00", "R2,PO-32,1,approved,415.00", "R3,PO-34,1,draft,720.00"],
        ["H1,Dummy Tools,DT-302,415.00"],
        "misses the inactive vendor and the missing order", {"D1": "open", "D4": "open"},
    ),
    Audit(
        "credit-notes", "medium", "ND-2-365",
        [invoice("Sample Paper", "SP-140", 540, "PO-41", "paid; credit_applied; V1 R1 B1 D3"),
         invoice("Dummy Tools", "DT-371", 860, "PO-42",
                 "part_paid; credit_applied partial_payment; V3 R2 B2 D5"),
         Scan("CREDIT NOTE", "Sample Paper", "CN-17", 90, "For invoice: SP-140"),
         Scan("QUOTE", "Dummy Tools", "DT-379", 860, "Order: PO-42"),
         Scan("CREDIT NOTE", "Dummy Tools", "CN-23", 145, "For invoice: DT-371")],
        ["B1,2025-06-10,Sample Paper,SP-140,450.00", "B2,2025-06-12,Dummy Tools,DT-371,350.00"],
        ["R1,PO-41,1,approved,540.00", "R2,PO-42,1,approved,800.00"],
        ["H1,Sample Paper,SP-104,540.00"],
        "overlooks the credit notes", {"D1": "part_paid", "D2": "review"},
    ),
    Audit(
        "month-end", "hard", "PE-4-685",
        [invoice("Mock Freight", "MF-288", 950, "PO-51",
                 "review; revision_conflict over_po; V2 R2"),
         invoice("Pretend Print", "PP-466", 1240, "PO-52",
                 "part_paid; revision_conflict credit_applied partial_payment; V5 R4 B1 B3 D6"),
         Scan("QUOTE", "Mock Freight", "MF-290", 700, "Order: PO-51"),
         invoice("Dummy Toys", "TY-077", 310, "PO-59",
                 "rejected; inactive_vendor missing_po partial_payment; V4 B2"),
         invoice("Pretend Print", "PP-466", 1240, "PO-52", "rejected; duplicate; D2"),
         Scan("CREDIT NOTE", "Pretend Print", "CN-31", 75, "For invoice: PP-466")],
        ["B1,2025-07-01,Pretend Print,PP-466,300.00", "B2,2025-07-07,Dummy Toys,TY-077,100.00",
         "B3,2025-07-15,Pretend Print,PP-466,180.00", "B4,2025-07-21,Mock Freight,MF-282,950.00"],
        ["R1,PO-51,1,approved,950.00", "R2,PO-51,2,approved,700.00", "R3,PO-51,3,draft,980.00",
         "R4,PO-52,2,approved,1200.00", "R5,PO-52,1,approved,1000.00"],
        ["H1,Mock Freight,MF-282,950.00", "H2,Sample Paper,PP-466,85.00"],
        "goes by the wrong revision of an order", {"D1": "open", "D2": "review"},
    ),
)  # fmt: skip


def lines_of(scan: Scan, name: str) -> list[str]:
    fields = [f"Document id: {name}", f"Vendor: {scan.vendor}", f"Number: {scan.number}"]
    return [scan.heading, *fields, scan.more, f"Total: {scan.total}.00", "not a real document"]


def draw(lines: list[str]) -> Image.Image:
    image = Image.new("L", (SIZE, SIZE), "white")
    pen = ImageDraw.Draw(image)
    pen.text((SIZE / 2, 60), lines[0], font=ImageFont.load_default(54), anchor="mm")
    pen.line((28, 108, SIZE - 28, 108), width=2)
    for place, line in enumerate(lines[1:-1]):
        pen.text((36, 160 + 58 * place), line, font=ImageFont.load_default(36), anchor="lm")
    pen.text((SIZE / 2, SIZE - 40), lines[-1], font=ImageFont.load_default(22), anchor="mm")
    return image.rotate(1, Image.Resampling.BICUBIC, fillcolor="white").quantize(4)


def write_folder(audit: Audit) -> None:
    folder = SUITES / "paperwork" / audit.id
    (folder / "scans").mkdir(parents=True)
    texts = {"rules.md": RULES.format(code=audit.proof[:2]), "vendor_master.csv": VENDORS}
    for (name, header), rows in zip(HEADERS.items(), (audit.bank, audit.orders, audit.previous)):
        texts[name] = "\n".join([header, *rows, ""])
    for number, scan in enumerate(audit.scans, 1):
        lines = lines_of(scan, f"D{number}")
        draw(lines).save(folder / f"scans/scan-{number}.png", optimize=True)
        texts[f"scans/scan-{number}.png.txt"] = "\n".join([*lines, ""])
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


def key_of(audit: Audit) -> dict[str, Any]:
    scans = {f"D{number}": scan for number, scan in enumerate(audit.scans, 1)}
    keys = {name: scan.key.split(";") for name, scan in scans.items() if scan.key}
    return {
        "statuses": {name: key[0] for name, key in keys.items()},
        "warnings": {name: key[1].split() for name, key in keys.items()},
        "evidence": {name: key[2].split() for name, key in keys.items()},
        "ignored_document_ids": [name for name, scan in scans.items() if scan.heading == "QUOTE"],
        "proof_code": audit.proof,
    }


def broken(audit: Audit) -> list[dict[str, object]]:
    key = key_of(audit)
    variants: list[tuple[str, bool, str, dict[str, object]]] = [
        (audit.trap, False, "statuses", key["statuses"] | audit.trapped),
        ("cites nothing", True, "evidence", {name: [] for name in key["evidence"]}),
        ("warns wrongly", True, "warnings", key["warnings"] | {"D2": ["duplicate"]}),
    ]
    wrong = [(why, core, name, key | {name: value}) for why, core, name, value in variants]
    wrong.append(("adds up wrongly", True, "proof_code", key | {"proof_code": f"{audit.proof}0"}))
    return [
        {"why": why, "core": core, "fails": [f"wrong {name}"], "write": {RESULT: result}}
        for why, core, name, result in wrong
    ]


def case(audit: Audit) -> dict[str, object]:
    key = key_of(audit)
    return {
        "id": audit.id,
        "tags": ["paperwork", audit.level],
        "prompt": f"Audit the scanned documents in this folder by rules.md, and produce {RESULT}.",
        "folder": f"paperwork/{audit.id}",
        "settings": {"reply_file": RESULT},
        "expect": {"oracle": {RESULT: {"json": key, "core": ["statuses", "ignored_document_ids"]}}},
        "reference": {"ended": "finished", "written": {RESULT: key}},
        "near_miss": json.dumps({"ended": "finished", "written": broken(audit)[-1]["write"]}),
    }


def main() -> None:
    shutil.rmtree(SUITES / "paperwork", ignore_errors=True)
    for audit in AUDITS:
        write_folder(audit)
    suite = {
        "name": "paperwork",
        "about": "Five made-up folders of scanned invoices and records to audit, easy to hard.",
        "author": "model-written, and drawn by scripts/make_paperwork.py",
        "mode": "workspace",
        "cases": [case(audit) for audit in AUDITS],
    }
    variants = {audit.id: broken(audit) for audit in AUDITS}
    for name, value in (("paperwork.json", suite), ("paperwork/broken.json", variants)):
        (SUITES / name).write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
