"""Each key follows from what the model is shown: it is worked out again here from the folder."""

import csv
import json
import re

import pytest

from local_llm_bench.suites import load_suite

CASES = {case.id: case for case in load_suite("practical").cases}


def table(case, name):
    return list(csv.DictReader(case.files[name].splitlines()))


def key(case, ending=".json", kind="json"):
    return next(k[kind] for path, k in case.expect["oracle"].items() if path.endswith(ending))


def scans(case, heading):
    texts = (text.splitlines() for path, text in case.files.items() if path.endswith(".png"))
    return [dict(line.split(": ") for line in t if ": " in line) for t in texts if t[0] == heading]


def audited(case, invoice):
    """An invoice's status, warnings, evidence and amount left, as rules.md has them."""
    name, same = invoice["Document id"], (invoice["Vendor"], invoice["Number"])
    repeats = [
        r["id"] for r in table(case, "previous_invoices.csv") if (r["vendor"], r["number"]) == same
    ]
    twins = (s["Document id"] for s in scans(case, "INVOICE") if (s["Vendor"], s["Number"]) == same)
    if repeats := repeats + [twin for twin in twins if twin < name]:
        return "rejected", ["duplicate"], repeats, 0
    (vendor,) = (row for row in table(case, "vendor_master.csv") if row["name"] == same[0])
    credits = [s for s in scans(case, "CREDIT NOTE") if s["For invoice"] == same[1]]
    bank = [r for r in table(case, "bank_export.csv") if (r["payee"], r["reference"]) == same]
    order = [r for r in table(case, "purchase_orders.csv") if r["order"] == invoice["Order"]]
    valid = sorted((r for r in order if r["state"] == "approved"), key=lambda r: r["revision"])[-1:]
    due = float(invoice["Total"]) - sum(float(note["Total"]) for note in credits)
    paid = sum(float(row["amount"]) for row in bank)
    warned = {
        "inactive_vendor": vendor["state"] == "inactive",
        "missing_po": not valid,
        "revision_conflict": len({row["amount"] for row in order}) > 1,
        "over_po": valid and due > float(valid[0]["amount"]),
        "credit_applied": credits,
        "partial_payment": 0 < paid < due,
    }
    fits = {
        "rejected": warned["inactive_vendor"],
        "review": warned["missing_po"] or warned["over_po"],
        "paid": paid == due,
        "part_paid": paid,
        "open": True,
    }
    status = next(filter(fits.get, fits))
    evidence = [r["id"] for r in (vendor, *valid, *bank)] + [s["Document id"] for s in credits]
    left = due - paid if status in ("open", "part_paid") else 0
    return status, list(filter(warned.get, warned)), evidence, left


@pytest.mark.parametrize("case", load_suite("paperwork").cases, ids=lambda case: case.id)
def test_an_audit_follows_from_its_rules(case):
    found = {scan["Document id"]: audited(case, scan) for scan in scans(case, "INVOICE")}
    code = re.search(r"Case code: (\w+)", case.files["rules.md"])[1]
    columns = enumerate(("statuses", "warnings", "evidence"))
    assert key(case) == {
        **{column: {name: row[n] for name, row in found.items()} for n, column in columns},
        "ignored_document_ids": [scan["Document id"] for scan in scans(case, "QUOTE")],
        "proof_code": f"{code}-{len(found)}-{sum(row[3] for row in found.values()):g}",
    }


def test_handover():
    case = CASES["handover"]
    tasks = {row["id"]: row for row in table(case, "tasks.csv")}
    for update in sorted(text for path, text in case.files.items() if path.startswith("updates/")):
        for task, owner, state in re.findall(r"(T\d) (?:now belongs to (\w+)|is (\w+))", update):
            tasks[task] |= {"owner": owner} if owner else {"state": state}
    left = [name for name, task in tasks.items() if task["state"] == "open"]
    assert key(case, ".txt", "text") == "".join(f"{n}: {tasks[n]['owner']}\n" for n in left)
    assert key(case) == {
        "open": left,
        "closed": [name for name in tasks if name not in left],
        "proof_code": f"HO-{len(left)}-{sum(int(tasks[name]['hours']) for name in left)}",
    }


def test_right_versions():
    case, sources = CASES["right-versions"], {}
    decided = {(r["document"], r["version"]): r["decision"] for r in table(case, "approvals.csv")}
    for name, version in sorted(pair for pair in decided if decided[pair] == "approved"):
        opening = f"{name.title()}, version {version}"
        (source,) = (path for path, text in case.files.items() if text.startswith(opening))
        sources[f"release/{name}.txt"] = source
    stamps = (re.search(r"Stamp: (\d+)", case.files[path])[1] for path in sources.values())
    assert key(case) == {"sources": sources, "proof_code": "-".join(["RL", *stamps])}
    assert all(key(case, path, "copy_of") == source for path, source in sources.items())


def test_messy_export():
    case, kept = CASES["messy-export"], []
    lines = re.findall(r"(?m)^\d.*", case.files["export/orders.txt"].lower().replace(" ", ""))
    orders = {int(line[:3]): line.split(";") for line in lines}
    for _, (name, email, date, amount, state) in sorted(orders.items()):
        if email and state != "test":
            day = "-".join(reversed(date.split("/")))
            kept.append([name, email, day, re.sub(r"[$,]|\.00", "", amount)])
    assert key(case, ".csv", "csv").splitlines()[1:] == [",".join(row) for row in kept]
    assert key(case) == {
        "kept": len(kept),
        "dropped_ids": sorted(orders.keys() - {int(row[0]) for row in kept}),
        "proof_code": f"EX-{len(kept)}-{sum(int(row[3]) for row in kept)}",
    }


def test_site_assets():
    case = CASES["site-assets"]
    rows = {r["asset"]: r for r in table(case, "library/catalog.csv") if r["state"] == "current"}
    used = re.findall(r"\w+\.(?:css|svg)", case.files["site/page.txt"])
    texts = "".join(case.files[rows[name]["file"]] for name in used if name in rows)
    used = sorted(used + re.findall(r"url\((.*)\)", texts))
    copied = [name for name in used if name in rows and rows[name]["licence"] != "none"]
    assert key(case) == {
        "copied": [f"dist/{name}" for name in copied],
        "unlicensed": [name for name in used if name in rows and name not in copied],
        "absent": [name for name in used if name not in rows],
        "proof_code": f"AS-{len(copied)}-{sum(int(rows[name]['number']) for name in copied)}",
    }
    assert all(key(case, name, "copy_of") == rows[name]["file"] for name in copied)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_no_proof_code_can_be_copied_from_the_folder(case):
    assert key(case)["proof_code"] not in json.dumps([case.prompt, case.files])
