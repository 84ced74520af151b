"""The subtasks of a plan, each with all that is written under it.

The subtasks are the outermost numbered series, in whatever form it is numbered. Failing that they
are the titled sections, and failing that the bullets. Words decide only what form cannot: whether
a second list is more of the plan or a list of tips, and whether a last paragraph says goodbye.
"""

from __future__ import annotations

import re
import textwrap
from typing import NamedTuple

from local_llm_bench.base.nodes import Block
from local_llm_bench.reading.plan.outline import Part, outline

_STEPS = re.compile(
    r"\b(?:sub-? ?tasks?|tasks?|steps?|phases?|stages?|parts?|workers?|plan)\b|schritt|aufgabe"
    r"|étape|tâche|\bpass?os?\b|tarea|tarefa|etapa|\bfase|шаг|задач|этап"
    r"|ステップ|手順|タスク|フェーズ|段階|步|任务|阶段|단계|작업",
    re.I,
)
_ASIDE = re.compile(
    r"\b(?:answers?|results?|notes?|tips?|summary|conclusion|overview|introduction|considerations"
    r"|explanation|reasoning|rationale|example|additional|remember)\b|hinweis|tipps|fazit|antwort|remarque|conseil"
    r"|réponse|\bnotas?\b|consejo|respuesta|conclus|примечани|совет|ответ|итог|вывод|заключени"
    r"|注意|ポイント|まとめ|補足|結論|最後に|はじめに|总结|结论|答案|提示|참고|결론",
    re.I,
)
_GOES_ON = re.compile(
    r"\b(?:phase|stage|part|then|next|after\w*|once|second|finally|danach|ensuite|puis|luego"
    r"|después|depois|затем|после)\b|次に|その後|フェーズ|段階|然后|接下来|阶段|다음",
    re.I,
)
_STARTS_OVER = re.compile(r"alternativ|\bor\b|another|recap|summar|или|別の|または|或者", re.I)
_LONGEST_LABEL = 60  # bytes, so that a character of Chinese counts as a short word
_CLOSING = re.compile(
    r"\W*(?:(?:by following|following these|these|this (?:plan|approach|way|solution|breakdown)"
    r"|each (?:sub-?task|worker|of these)|(?:once|after|when) (?:all|the (?:workers|subtasks)|each"
    r"|I|these|receiving)|let me know|I will|I'll|I hope|good luck|feel free|note|so|diese[rs]?"
    r"|ces|est[oa]s|следуя|эти|итак|таким образом)\b"
    r"|以上|これら|この(?:よう|計画|プラン)|通过|这些|希望)",
    re.I,
)
# A last paragraph that speaks of the teamwork is for the user, since a worker knows nothing of it.
_TEAMWORK = re.compile(
    r"\bsub\W?tasks|\b(?:each|every|all) (?:sub\W?task|worker)|\bworkers|\bfinal answer|\bI['’]ll\b"
    r"|\bI will\b|teilaufgaben|endgültige antwort|sous-tâches|réponse finale|subtare[af]a?s"
    r"|respuesta final|resposta final|risposta finale|trabajadores|trabalhadores|travailleurs"
    r"|подзадач|(?:итогов|окончательн)\w+ ответ"
    r"|ワーカー|サブタスク|最終回答|子任务|最终答案|작업자|최종 답",
    re.I,
)
# A pair of marks, or the half that is left of one which began before the item's number.
_BOLD = re.compile(
    r"(?P<code>`[^`]*`)|(?<![\w)])\*\*(?=\S)(?P<text>[^*]{1,200})\*\*"
    r"|^\*\*|(?<=[^\s*])\*\*(?=[\s:：]|$)"
)
_FORMS = ("list", "bold", "row")

RESTARTS = "Its numbering starts again, and the later list was taken as more subtasks."
UNNUMBERED = "Its sections have no numbers, and each was taken as a subtask."


class Plan(NamedTuple):
    subtasks: list[str]
    rest: list[str]  # the passages that are in no subtask
    doubt: str = ""  # what had to be guessed
    spans: tuple[tuple[int, int], ...] = ()  # the lines of each subtask


def read_plan(lines: list[str], blocks: list[Block]) -> Plan:
    reader = _Reader(lines, outline(lines, blocks))
    starts, doubt = reader.starts()
    parts, spans, texts = reader.parts, [], []
    for first, last in zip(starts, reader.ends(starts)):
        if text := _text(lines, parts[first], parts[last - 1].end):
            spans.append((parts[first].start, parts[last - 1].end))
            texts.append(text)
    edges = [0, *(edge for span in spans for edge in span), len(lines)]
    gaps = ("\n".join(lines[a:b]).strip() for a, b in zip(edges[::2], edges[1::2]))
    rest = [gap for gap in gaps if any(map(str.isalpha, gap))]
    return Plan(list(dict.fromkeys(texts)), rest, doubt, tuple(spans))


class _Reader:
    """Its positions are places in `parts`."""

    def __init__(self, lines: list[str], parts: list[Part]) -> None:
        self.lines, self.parts = lines, parts

    def starts(self) -> tuple[list[int], str]:
        """Where each subtask starts, and what was guessed."""
        lists = self._series()
        aside = self._first_aside()
        if not lists or lists[0][0] > aside:
            bullets = [at for at, part in enumerate(self.parts[:aside]) if part.kind == "bullet"]
            sections = [] if lists else self._sections()
            return (sections, UNNUMBERED) if sections else (bullets, "")
        items = [at for each in lists for at in each]
        if self.parts[items[0]].style == "list" and (sections := self._around(lists)):
            return sections, UNNUMBERED
        restarts = any(len(each) > 1 for each in lists[:-1])  # not "1. 1. 1."
        return items, RESTARTS * restarts

    def _first_aside(self) -> int:
        """Where a plan in bullets gives way to "Notes:" and the like, or else its end."""
        kinds = [part.kind for part in self.parts]
        first = kinds.index("bullet") + 1 if "bullet" in kinds else len(kinds)
        titles = [at for at in range(first, len(kinds)) if kinds[at] == "title"]
        name = self._first_line(titles[-1]) if titles and not self.parts[titles[-1]].style else ""
        return titles[-1] if _is_aside(name) and not _STEPS.search(name) else len(kinds)

    def _first_line(self, at: int) -> str:
        return self.lines[self.parts[at].start]

    def _size(self, first: int, last: int) -> int:
        return sum(map(len, self.lines[self.parts[first].start : self.parts[last].end]))

    def _runs(self) -> list[list[int]]:
        """Numbers of one style that count up by one."""
        runs: list[list[int]] = []
        latest: dict[str, list[list[int]]] = {}  # the last two of each style, newest first
        for at, part in enumerate(self.parts):
            if part.number is None:
                continue
            recent = latest.get(part.style, [])
            fits = [run for run in recent if self.parts[run[-1]].number == part.number - 1]
            if not fits or fits[0] is not recent[0]:
                fits = [[]]
                runs += fits
                latest[part.style] = fits + recent[:1]
            # After an inner list that was not indented, "3." could follow either "2.".
            alike = (run for run in fits if run and self._is_bold(run[-1]) == self._is_bold(at))
            next(alike, fits[0]).append(at)
        return runs

    def _is_bold(self, at: int) -> bool:
        return self._first_line(at)[self.parts[at].prefix :].lstrip().startswith("**")

    def _strength(self, run: list[int]) -> int:
        """How plainly it is a series of steps, as "Jug 1: …, Jug 2: …" is not."""
        part = self.parts[run[0]]
        if part.kind == "title" or _STEPS.search(part.style):
            return 2
        return int(part.style in ("list", "bold"))

    def _series(self) -> list[list[int]]:
        """The outermost numbered series: one list, or one for each time that it starts again."""
        runs = [run for run in self._runs() if len(run) > 1 or self._strength(run)]
        opening = [run for run in runs if (self.parts[run[0]].number or 0) <= 1]
        main = next(iter(opening or [run for run in runs if len(run) > 1]), [])
        if not main:
            return []
        for run in runs:  # a list of goals may come before the steps
            if run[0] > main[-1] and len(run) > 1 and self._strength(run) > self._strength(main):
                longer = self._size(run[0], run[-1]) > self._size(main[0], main[-1])
                main = run if longer else main
        style, lists, nested = self.parts[main[0]].style, [list(main)], False
        for run in runs:
            part, last = self.parts[run[0]], self.parts[lists[0][-1]]
            if run[0] <= lists[0][-1]:
                continue
            step = (part.number or 0) - (last.number or 0)
            # Models change their style halfway, and skip numbers.
            if step == 1 and (part.style == style or part.style in _FORMS or part.level):
                nested |= len(lists) > 1
                del lists[1:]  # they were lists inside an item
                lists[0] += run
            elif part.style == style and step > 1:
                lists[-1] += run
            elif run[0] - 1 == lists[-1][-1] and len(run) > 1 and self._announces(run[0] - 1):
                continue  # "2. Do these:" has a list of its own
            elif part.style == style and not nested:
                lists.append(list(run))
        return self._without_asides(lists)

    def _title_of(self, at: int) -> int | None:
        """The title that a list stands under, with nothing but prose between them."""
        while at and self.parts[at - 1].kind == "text" and not self.parts[at - 1].style:
            at -= 1
        return at - 1 if at and self.parts[at - 1].kind == "title" else None

    def _without_asides(self, lists: list[list[int]]) -> list[list[int]]:
        titles = [self._title_of(each[0]) for each in lists]
        names = ["" if at is None else self._first_line(at) for at in titles]
        some_are_steps, kept = any(map(_STEPS.search, names)), []
        for each, name in zip(lists, names):
            before = self.parts[each[0] - 1]
            lead_in = name or (self.lines[before.end - 1] if before.kind == "text" else "")
            is_aside = each is not lists[0] and not _leads_to_more(lead_in, bool(name))
            if not (is_aside or (name and some_are_steps and not _STEPS.search(name))):
                kept.append(each)
        return kept

    def _sections(self, level: int = 0) -> list[int]:
        """The titles of the outermost level that has several, apart from "Notes" and the like."""
        titles = [at for at, part in enumerate(self.parts) if part.kind == "title"]
        titles = [at for at in titles if not _is_aside(self._first_line(at))]
        for each in [level] if level else sorted({self.parts[at].level for at in titles}):
            if len(same := [at for at in titles if self.parts[at].level == each]) > 1:
                return same
        return []

    def _around(self, lists: list[list[int]]) -> list[int]:
        """The sections, if the lists are only their details."""
        titles = [self._title_of(each[0]) for each in lists]
        if titles[0] is None or None in titles:
            return []
        sections = self._sections(self.parts[titles[0]].level)
        if len(lists) == 1 and (len(lists[0]) > 3 or _STEPS.search(self._first_line(titles[0]))):
            return []
        return sections if set(titles) <= set(sections) else []

    def ends(self, starts: list[int]) -> list[int]:
        """Where each subtask ends. The last has no next to end it, so it is held to the others."""
        ends, prose = [], 0
        for first, following in zip(starts, starts[1:]):
            end = self._section_end(first, following)
            restarts = (self.parts[following].number or 0) <= (self.parts[first].number or -1)
            while end > first + 1 and self._leads_on(end - 1, first, restarts):
                end -= 1
            ends.append(end)
            prose = max(prose, sum(map(self._is_paragraph, range(first + 1, end))))
        if starts:
            ends.append(self._last_end(starts, prose))
        return ends

    def _section_end(self, first: int, limit: int) -> int:
        """A title ends at the next that is as high, and an item at the next heading."""
        own = self.parts[first]
        highest = own.level if own.is_heading else 6 if own.kind in ("item", "bullet") else 0
        titles = (at for at in range(first + 1, limit) if 0 < self.parts[at].level <= highest)
        return next(titles, limit)

    def _leads_on(self, at: int, first: int, restarts: bool) -> bool:
        """Whether it belongs to what follows, as "Phase 2:" does."""
        part = self.parts[at]
        if restarts and (part.kind == "title" or (part.kind == "text" and self._announces(at))):
            return True
        return part.kind == "rule" or (part.is_heading and not self.parts[first].is_heading)

    def _announces(self, at: int) -> bool:
        return self._source(at).rstrip("*_").endswith((":", "："))

    def _source(self, at: int) -> str:
        return "\n".join(self.lines[self.parts[at].start : self.parts[at].end]).rstrip()

    def _is_paragraph(self, at: int) -> bool:
        """Prose or a title at the margin, after a blank line, that nothing announced."""
        part, before = self.parts[at], self.parts[at - 1]
        line = self.lines[part.start]
        if part.kind not in ("text", "title") or self.lines[part.start - 1].strip():
            return False
        said = self._source(at - 1)
        only_a_title = (said.endswith("**") and "\n" not in said) or before.kind == "title"
        announced = self._announces(at - 1) or before.prefix >= len(said)
        return not (only_a_title or announced or line.startswith((*' \t"“„«「', "$$", "\\[")))

    def _last_end(self, starts: list[int], prose: int) -> int:
        """`prose` is the most paragraphs that an earlier subtask has."""
        first = starts[-1]
        own, limit = self.parts[first], self._section_end(first, len(self.parts))
        earlier = set(range(starts[0], first)) - set(starts)
        inner = {self.parts[at].level for at in earlier}
        has_text = own.kind == "title" or any(self.parts[at].kind == "text" for at in earlier)
        for at in range(first + 1, limit):
            part, line = self.parts[at], self._first_line(at)
            new_heading = part.is_heading and part.level not in inner and not own.is_heading
            signs_off = part.kind == "title" and at == limit - 1  # "**Good luck!**"
            if part.kind == "rule" or new_heading or signs_off or own.kind == "row":
                return at
            is_remark = _CLOSING.match(line) or _is_aside(line)
            if is_remark and part.kind == "text" and not has_text and not self._announces(at - 1):
                return at
            if not self._is_paragraph(at):
                continue
            prose -= 1
            after_prose = self.parts[at - 1].kind != "bullet" or at + 1 < limit
            heading_inside = own.is_heading and part.is_heading
            if not heading_inside and _CLOSING.match(line):
                return at
            if not heading_inside and prose < 0 and self._is_for_the_user(at, own, inner):
                return at
            if prose < 0 and not (own.kind in ("title", "text") and after_prose):
                return at
        return limit

    def _is_for_the_user(self, at: int, own: Part, inner: set[int]) -> bool:
        """Of a paragraph that the last subtask has more than the others."""
        line = self._first_line(at)
        is_farewell = at == len(self.parts) - 1 and line.rstrip(" *_").endswith(("!", "！"))
        is_new_title = self.parts[at].kind == "title" and self.parts[at].level not in inner
        is_new_title = is_new_title and self.parts[at].level <= own.level
        return is_farewell or is_new_title or _is_aside(line) or bool(_TEAMWORK.search(line))


def _leads_to_more(lead_in: str, is_title: bool) -> bool:
    """Whether a later list is more of the plan: not tips, a recap or another way to do it."""
    if _STARTS_OVER.search(lead_in):
        return False
    if is_title:
        return bool(_STEPS.search(lead_in) or not _ASIDE.search(lead_in))
    is_label = len(lead_in.encode(errors="replace")) <= _LONGEST_LABEL
    return bool(_GOES_ON.search(lead_in) or (is_label and not _ASIDE.search(lead_in)))


def _is_aside(line: str) -> bool:
    """A short title such as "Additional tips:", and not "Write a summary of the report"."""
    name = re.split("[:：]", line)[0]
    return len(re.findall(r"\w+", name)) <= 2 and bool(_ASIDE.search(name))


def _text(lines: list[str], part: Part, end: int) -> str:
    """As written, without its number, its margin and bold marks. Code is left alone."""
    first = lines[part.start]
    first = first[part.prefix :] if part.style else re.sub(r"^\s*(?:#+|[-*•+]) ", "", first)
    first = first.strip(" |") if part.kind == "row" else first.strip()
    # An item's own lines are indented, and whatever follows them at the margin is not.
    own = textwrap.dedent("\n".join(lines[part.start + 1 : part.end])).split("\n")
    later = textwrap.dedent("\n".join(lines[part.end : end])).split("\n")
    kept, in_code = [], False
    for line in [first, *own[: part.end - part.start - 1], *later]:
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        plain = line if in_code else _BOLD.sub(lambda m: m["code"] or m["text"] or "", line)
        kept.append(plain.rstrip())
    title, body = kept[0].strip(), "\n".join(kept[1:]).rstrip()
    gap = "\n\n" if body.startswith("\n") and title.endswith((".", "?", "!", "。")) else "\n"
    body = body.lstrip("\n")
    return (title + gap + body).strip("\n") if title else body
