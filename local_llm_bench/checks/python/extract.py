"""From the code blocks of a reply to the statements worth running. Nothing is run here."""

from __future__ import annotations

import ast
import re

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_MAX_PIECES = 40  # that one statement may span, as a string with lines at the margin does


class NoFunctionError(Exception):
    """The answer does not hold the function that was asked for."""


def statements(blocks: list[str], function: str, starter: str) -> list[ast.stmt]:
    """The answer's last version of the function with all it may need, and no examples of use."""
    read = [_read(_dedented(block)) for block in blocks]
    chosen = _last_version(read, function)
    if chosen is None:
        return _without_examples(_completed(blocks, function, starter), function)
    kept = [statement for block in read[: chosen + 1] for statement in block]
    # Later blocks may add a helper, but mostly they quote parts of the code to explain them.
    bound = {name for statement in kept for name in _binds(statement)}
    for block in read[chosen + 1 :]:
        for statement in block:
            if isinstance(statement, _IMPORTS) or _binds(statement) - bound:
                kept.append(statement)
                bound |= _binds(statement)
    return _without_examples(kept, function)


def _last_version(read: list[list[ast.stmt]], function: str) -> int | None:
    """The last block to define the function, other than as a stub or an earlier one's opening."""
    chosen, latest = None, list[str]()
    for place, block in enumerate(read):
        for statement in block:
            if function in _binds(statement):
                steps = _steps(statement)
                if steps != latest[: len(steps)]:
                    chosen, latest = place, steps
    return chosen


def _steps(statement: ast.stmt) -> list[str]:
    body = statement.body if isinstance(statement, _DEFINITIONS) else [statement]
    idle = (ast.Pass, ast.Constant)
    work = [step.value if isinstance(step, ast.Expr) else step for step in body]
    return [ast.dump(step) for step in work if not isinstance(step, idle)]


def _completed(blocks: list[str], function: str, starter: str) -> list[ast.stmt]:
    """The starter with the answer as the rest of it. Trimming may have cost the first indent."""
    head = starter.rstrip() + "\n"
    for block in blocks if starter else []:
        restored = [head + indent + block for indent in ("    ", "\t", "  ")]
        shifted = head + re.sub("(?m)^", "    ", _dedented(block))
        sources = [head + block, shifted] if block[0].isspace() else [*restored, shifted]
        for read in (_parse, _read):
            for source in sources:
                found = read(source)
                if _work(found, function) > _work(_parse(head), function):
                    return found
    raise NoFunctionError(_syntax_error(blocks, function) or f"the answer defines no {function}")


def _work(block: list[ast.stmt], function: str) -> int:
    return sum(len(_steps(statement)) for statement in block if function in _binds(statement))


def _syntax_error(blocks: list[str], function: str) -> str | None:
    for block in reversed(blocks):
        if start := re.search(rf"(?m)^[ \t]*def {function}\b", block):
            try:
                compile(_dedented(block[start.start() :]), "<answer>", "exec", dont_inherit=True)
            except _UNREADABLE as error:
                return f"{function} is not valid Python: {error!s:.100}"
    return None


def _dedented(block: str) -> str:
    margin = block[: len(block) - len(block.lstrip(" \t"))]
    return "\n".join(line.removeprefix(margin) for line in block.split("\n"))


def _parse(source: str) -> list[ast.stmt]:
    """No statements unless all of it is valid."""
    try:
        tree = ast.parse(source)
        compile(source, "<answer>", "exec", dont_inherit=True)  # finds a stray `return`
    except _UNREADABLE:
        return []
    return tree.body


def _read(source: str) -> list[ast.stmt]:
    """The valid top-level statements, leaving out prose. A broken one is left out whole."""
    if found := _parse(source):
        return found
    pieces = re.split(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", source)
    start = 0
    while start < len(pieces):
        is_code = re.match(r"@|(?:async|def|class)\s|[\w.]+ *[=:(]", pieces[start])
        last = min(len(pieces), start + (_MAX_PIECES if is_code else 1))
        for end in range(start + 1, last + 1):
            if parsed := _parse("\n".join(pieces[start:end])):
                found += parsed
                start = end - 1
                break
        start += 1
    return found


def _binds(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.AnnAssign) and statement.value:
        targets: list[ast.expr] = [statement.target]
    else:
        targets = statement.targets if isinstance(statement, ast.Assign) else []
    return {target.id for target in targets if isinstance(target, ast.Name)}


def _without_examples(block: list[ast.stmt], function: str) -> list[ast.stmt]:
    """Leave out what calls the function or `input`, directly or through the likes of `main()`."""
    shows_use = {function, "input"}
    for statement in block:
        if isinstance(statement, _DEFINITIONS) and _calls(statement) & shows_use:
            shows_use.add(statement.name)
    return [
        statement
        for statement in block
        if isinstance(statement, _DEFINITIONS)
        or function in _binds(statement)
        or not _calls(statement) & shows_use
    ]


def _calls(statement: ast.stmt) -> set[str]:
    """The names that it calls, a lambda's aside, since those are called later."""
    names, waiting = set(), list[ast.AST]([statement])
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            names.add(node.func.id)
        if not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return names
