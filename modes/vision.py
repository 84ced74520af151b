"""Vision: each reader looks at the photos alone, and a final agent combines what they found."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, NamedTuple

from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.mode import (
    Answer,
    Answers,
    Ask,
    Mode,
    Preset,
    Role,
    Scoring,
    Setting,
    Steps,
    ask_all,
    note,
    quoted,
)
from local_llm_bench.reading.form.labels import read_fields, read_json
from local_llm_bench.reading.form.values import KINDS, Field, check_names, commonest, normalise
from local_llm_bench.record import BROKEN, CUT, Call, Photo, Run, Seat, Task
from local_llm_bench.view.cards import card, chip, side_by_side
from local_llm_bench.view.form_grid import beside_photos, field_grid
from local_llm_bench.view.timings import waiting_times
from local_llm_bench.view.widgets import (
    footnote,
    notice,
    photo_figures,
    row,
    section,
    table,
    verbatim,
)

READ = "Read all the text in {photos}."
READ_FIELDS = "Read these fields from {photos}."
FORMS = {
    "text": "",
    "markdown": "Reply in Markdown, keeping any headings, lists and tables.",
    "json": "Reply with a JSON object that gives each piece of information a label.",
    "fields": "Reply with one line for each field, as name: value. "
    "Leave the value empty if it is not there.\n\n{fields}",
}

# Readers are numbered, so that the final agent is not swayed by a model's name.
COMBINE = """Readers each looked at {photos} alone. You see only what they wrote.

{readings}

Combine what they found into one reply to the request that they were given:
{request}"""

ACT = """This is what was found in {photos}:

{combined}

{instruction}"""

PRESETS = {
    "Receipt": "store, date:date, items:list, subtotal:money, tax:money, tip:money, total:money",
    "Business card": "name, job title, company, phone, email, website, address",
    "Event flyer": "event, date:date, time, venue, price:money, organiser, website",
    "Book cover": "title, subtitle, authors:list, publisher",
    "Nutrition label": "serving size, calories:number, total fat:number, sodium:number, "
    "total carbohydrate:number, sugars:number, protein:number, ingredients:list",
}


class _Look(NamedTuple):
    """The photos that go into one call. Its number is in the names of its steps and notes."""

    number: int
    photos: list[Photo]

    @property
    def wording(self) -> str:
        return "the photo" if len(self.photos) == 1 else f"the {len(self.photos)} photos"

    @property
    def title(self) -> str:
        return f"Photo {self.number}: {self.photos[0].name}"


def _looks(task: Task) -> list[_Look]:
    if task.settings["photo_order"] == "together":
        return [_Look(1, task.images)]
    return [_Look(n, [photo]) for n, photo in enumerate(task.images, 1)]


def _fields(task: Task) -> list[Field]:
    return [Field(*pair) for pair in task.settings["field"]]


def _request(task: Task, look: _Look) -> str:
    """The user's prompt word for word, and after it the form of the reply if one was chosen."""
    fields = _fields(task)
    opening = (READ_FIELDS if fields else READ).format(photos=look.wording)
    listed = "\n".join(f"{f.name}{' (a list)' * (f.kind == 'list')}:" for f in fields)
    form = FORMS[task.settings["read_as"]].format(fields=listed)
    return "\n\n".join(filter(None, [task.prompt if task.prompt.strip() else opening, form]))


def run(task: Task) -> Steps[Answers]:
    looks = _looks(task)
    one_by_one = task.settings["photo_order"] == "each"
    calls: list[Call] = []
    for batch in [[look] for look in looks] if one_by_one else [looks]:
        calls += yield from _work(task, batch)
    steps = {seat.id: ("read", seat) for seat in task.seats("reader")}
    for seat in task.seats("final"):
        steps["combined"] = ("combine", seat)
        if task.settings["instruction"]:
            steps["result"] = ("act", seat)
    made = {(call.step, call.seat): call for call in calls}
    answers: Answers = {}
    for name, (step, seat) in steps.items():
        parts = [made.get((f"{step}/{n}", seat.id)) or _unasked(calls, n) for n, _ in looks]
        answers[name] = _joined(looks, parts)
    return answers


def _work(task: Task, looks: list[_Look]) -> Steps[list[Call]]:
    """Each stage for all these photos before the next stage, so that a model loads once a stage."""
    readers = task.seats("reader")
    calls = yield from ask_all([_reading(task, seat, look) for seat in readers for look in looks])
    readings = {look.number: calls[place :: len(looks)] for place, look in enumerate(looks)}
    for look in looks:
        yield from _note_readings(task, look, readings[look.number])
    read = [look for look in looks if any(c.has_words for c in readings[look.number])]
    if not (read and task.seats("final")):
        return calls

    (final,) = task.seats("final")
    combined = yield from ask_all(
        [_combining(task, final, look, readings[look.number]) for look in read]
    )
    acts = []
    for look, call in zip(read, combined):
        if not call.has_words:
            continue
        yield from _note_combined(task, look, readings[look.number], call)
        # A call of its own, or a translation or a sum would take the place of the combined text.
        if instruction := task.settings["instruction"]:
            prompt = ACT.format(photos=look.wording, combined=quoted(call), instruction=instruction)
            acts.append(Ask(final, task.messages(prompt), f"act/{look.number}"))
    return calls + combined + ((yield from ask_all(acts)) if acts else [])


def _reading(task: Task, seat: Seat, look: _Look) -> Ask:
    messages = task.messages(_request(task, look))
    messages[-1]["images"] = [photo.id for photo in look.photos]
    return Ask(seat, messages, f"read/{look.number}")


def _combining(task: Task, seat: Seat, look: _Look, readings: list[Call]) -> Ask:
    told = "\n\n".join(
        f"Reader {n}:\n{quoted(call)}" for n, call in enumerate(_worded(readings), 1)
    )
    prompt = COMBINE.format(photos=look.wording, readings=told, request=_request(task, look))
    return Ask(seat, task.messages(prompt), f"combine/{look.number}")


def _worded(calls: list[Call]) -> list[Call]:
    return [call for call in calls if call.has_words]


def _unasked(calls: list[Call], number: int) -> Answer:
    """The step before left nothing to work on: an empty answer, or a fault if a call failed."""
    about = [call for call in calls if call.step.endswith(f"/{number}")]
    before = [call for call in about if call.step == about[-1].step]
    return Answer("", next((call.finish for call in before if not call.has_text), before[0].finish))


def _joined(looks: list[_Look], parts: list[Call | Answer]) -> Answer:
    """One answer for all the photos. It ended as badly as its worst part."""
    endings = [part.finish for part in parts]
    trouble = [finish for finish in (*BROKEN, *CUT) if finish in endings]
    texts = [part.text for part in parts]
    if len(looks) > 1:
        texts = [f"{look.title}\n{text.strip()}" for look, text in zip(looks, texts)]
    return Answer("\n\n".join(texts), trouble[0] if trouble else "answered")


def _values(task: Task, call: Call) -> dict[str, str] | None:
    return read_fields(_fields(task), call.text, call.finish in CUT) if call.has_text else None


def _note_readings(task: Task, look: _Look, readings: list[Call]) -> Steps[None]:
    if task.settings["read_as"] == "json":
        broken = [c.seat for c in readings if c.has_text and read_json(c.text) is None]
        yield from note(f"not_json/{look.number}", broken)
    if fields := _fields(task):
        values = {call.seat: _values(task, call) for call in readings}
        yield from note(f"fields/{look.number}", values)
        majority = {field.name: _count(field, values) for field in fields}
        yield from note(f"majority/{look.number}", majority)


def _count(field: Field, values: dict[str, dict[str, str] | None]) -> dict[str, Any]:
    given = {seat: read[field.name] for seat, read in values.items() if read and field.name in read}
    leaders, votes = commonest(field, given.values())
    value = leaders[0] if len(leaders) == 1 else None
    return {"value": value, "votes": votes, "tied": leaders if len(leaders) > 1 else []}


def _note_combined(task: Task, look: _Look, readings: list[Call], combined: Call) -> Steps[None]:
    if _fields(task):
        yield from note(f"combined_fields/{look.number}", _values(task, combined))
    theirs, closeness = _terms(task, combined), {}
    for call in _worded(readings):
        own = _terms(task, call)
        shared, both = sum((own & theirs).values()), sum((own + theirs).values())
        closeness[call.seat] = round(2 * shared / both, 4) if own and theirs else None
    yield from note(f"closeness/{look.number}", closeness)


def _terms(task: Task, call: Call) -> Counter[object]:
    """What closeness counts: a text's words, or its fields' values, as all share the labels."""
    if not (fields := _fields(task)):
        return Counter(re.findall(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)+|[^\W_]+", call.text.casefold()))
    values = _values(task, call) or {}
    given = [(field, values[field.name]) for field in fields if values.get(field.name)]
    return Counter((field.name, normalise(field, value) or value) for field, value in given)


def vote(task: Task, texts: list[str]) -> str | None:
    """The commonest value of each field, a line each. A field without one is not left empty."""
    if not (fields := _fields(task)):
        return None
    values = {str(n): read_fields(fields, text) for n, text in enumerate(texts)}
    lines = []
    for field in fields:
        count = _count(field, values)
        undecided = "(a tie)" if count["tied"] else "(no reading)"
        lines.append(f"{field.name}: {undecided if count['value'] is None else count['value']}")
    return "\n".join(lines)


def check(task: Task) -> None:
    fields = _fields(task)
    if task.settings["read_as"] == "fields" and not fields:
        raise InputError("There are no fields to read. Add one, such as total:money.")
    if task.settings["read_as"] != "fields" and fields:
        raise InputError("Fields are only read as custom fields. Add --read-as fields.")
    check_names(fields)


def view(run: Run) -> list[Node]:
    looks = _looks(run)
    titles = [look.title for look in looks] if len(looks) > 1 else ["Findings"]
    blocks = [section(title, *_findings(run, look)) for title, look in zip(titles, looks)]
    return [*blocks, section("Time", _times(run))]


def summary(run: Run) -> list[Node]:
    looks, nodes = _looks(run), []
    for look in looks:
        if found := [*_grid(run, look), *_remarks(run, look), *_closeness(run, look)]:
            nodes += [section(look.title, *found)] if len(looks) > 1 else found
    return [*nodes, _times(run)]


def _findings(run: Run, look: _Look) -> list[Node]:
    readers = [_card(run, seat, f"read/{look.number}") for seat in run.seats("reader")]
    grid = _grid(run, look)
    photos = beside_photos(look.photos, *grid) if grid else photo_figures(look.photos)
    nodes = [photos, side_by_side(*readers), *_remarks(run, look)]
    for seat in run.seats("final"):
        nodes += [_card(run, seat, f"combine/{look.number}", "Combined"), *_closeness(run, look)]
        if instruction := run.settings["instruction"]:
            call, asked = run.call_at(f"act/{look.number}"), h("div.asked", verbatim(instruction))
            nodes.append(card(run, seat, call, title="Result", asked=asked, kind="final"))
    return nodes


def _card(run: Run, seat: Seat, step: str, title: str = "") -> Node:
    """Text that was read keeps its lines, which Markdown would run together."""
    call, form = run.call_at(step, seat.id), run.settings["read_as"]
    as_read = form != "markdown" and not (form == "text" and run.prompt.strip())
    content = verbatim(call.text.strip()) if as_read and call and call.has_words else None
    kind = "final" if title and not run.settings["instruction"] else "wide"
    return card(run, seat, call, title=title, content=content, folded=kind == "wide", kind=kind)


def _grid(run: Run, look: _Look) -> list[Node]:
    if (majority := run.notes.get(f"majority/{look.number}")) is None:
        return []
    columns = dict(run.notes[f"fields/{look.number}"])
    readers = len(columns)
    if (key := f"combined_fields/{look.number}") in run.notes:
        columns["Final agent"] = run.notes[key]
    return [field_grid(_fields(run), majority, readers, columns)]


def _remarks(run: Run, look: _Look) -> list[Node]:
    """The replies that code could not read."""
    calls = run.calls_at(f"read/{look.number}")
    values = run.notes.get(f"fields/{look.number}", {})
    unread = [c.seat for c in calls if c.has_text and values.get(c.seat, True) is None]
    if run.notes.get(f"combined_fields/{look.number}", True) is None:
        unread.append("the final agent")
    problems = {"No fields": unread, "No valid JSON": run.notes.get(f"not_json/{look.number}")}
    return [
        notice(f"{what} could be read in the reply of {', '.join(seats)}.", "warn")
        for what, seats in problems.items()
        if seats
    ]


def _closeness(run: Run, look: _Look) -> list[Node]:
    shares = run.notes.get(f"closeness/{look.number}", {})
    if all(share is None for share in shares.values()):
        return []
    rows = [row(chip(run, seat), h("td.num", wording.percent(n))) for seat, n in shares.items()]
    counted = "filled fields" if _fields(run) else "words"
    caveat = f"The share of {counted} in common. It shows agreement, not who is right."
    return [table(["Reader", "Match with the combined text"], rows), footnote(caveat)]


def _times(run: Run) -> Node:
    last = "act" if run.settings["instruction"] else "combine"
    return waiting_times(run, run.calls_at(last if run.seats("final") else "read"))


def _preset(name: str, listed: str) -> Preset:
    fields = [list(Field(*entry.split(":"))) for entry in listed.split(", ")]
    return Preset(name, settings={"read_as": "fields", "field": fields})


def _team_rows(task: Task) -> list[str]:
    last = "result" if task.settings["instruction"] else "combined"
    return [last] if task.seats("final") else []


MODE = Mode(
    name="vision",
    title="Vision",
    about="Each model reads your photos alone, and a final agent combines what they found.",
    roles=(
        Role("reader", "Reader", needs="vision"),
        Role("final", "Final agent", place="apart", when={"alone": [False]}),
    ),
    settings=(
        Setting(
            "read_as",
            "Read as",
            "choice",
            "text",
            "The form of each reply.",
            choices={
                "text": "Plain text",
                "markdown": "Markdown",
                "json": "JSON",
                "fields": "Custom fields",
            },
        ),
        Setting(
            "field",
            "Fields",
            "pairs",
            [],
            "A field to read, and its type.",
            choices=KINDS,
            when={"read_as": ["fields"]},
        ),
        Setting(
            "photo_order",
            "Several photos",
            "choice",
            "batch",
            "How several photos are read.",
            choices={"together": "All at once", "batch": "Batch", "each": "Photo by photo"},
        ),
        Setting(
            "instruction",
            "Instruction for the final agent",
            "text",
            "",
            "What the final agent does with the combined text.",
            when={"alone": [False]},
        ),
        Setting("alone", "No final agent", "switch", False, "Each model reads alone."),
    ),
    presets=tuple(_preset(name, listed) for name, listed in PRESETS.items()),
    run=run,
    view=view,
    summary=summary,
    check=check,
    prompt_label="Prompt (leave empty to read the text)",
    prompt_needed=False,
    photos=8,
    default_chain=lambda models: models[:3],
    carried=lambda task: len(task.seats("reader")),
    scoring=Scoring(
        rows=_team_rows,
        alone_in_mode=True,
        vote=vote,
    ),
)
