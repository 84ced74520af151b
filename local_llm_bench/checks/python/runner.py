"""Run an answer, then the tests, and say what went wrong first. Only ever in the child process."""

from __future__ import annotations
import __future__

import ast
import builtins
import reprlib
import sys
from collections import deque
from collections.abc import Callable, Mapping
from types import ModuleType

from local_llm_bench.checks.python.extract import NoFunctionError, statements

_TESTS = "<tests>"
_PLAIN = frozenset({type(None), bool, int, float, str, bytes})
_CONTAINERS = (list, tuple, set, frozenset, deque)
_ODD = "\0no right answer"
_DECOYS = (object(), _ODD, -7_304_918_265_017, -0.7304918265017, [_ODD], (_ODD,), {_ODD}, {_ODD: 0})


class _EqualsAnything(BaseException):
    """Not an Exception, so that a test's own `except` lets it through."""


class TestRunner:
    def __init__(self, function: str, tests: str, starter: str) -> None:
        """Runs only the suite's own code, so that a fault in it is not held against the answer."""
        self._function, self._starter = function, starter
        self._lines = tests.split("\n")
        watched = ast.fix_missing_locations(_Watcher().visit(ast.parse(tests)))
        self._tests = compile(watched, _TESTS, "exec", dont_inherit=True)
        self.is_reading = True  # none of the answer has run yet
        self._asserted = 0
        self._got: list[object] = []  # the left side of the assertion under way, once known
        # The tests keep their own names, so an answer cannot redefine `abs` or a starter's helper.
        self._names: dict[str, object] = {
            "__name__": "tests",
            "__builtins__": dict(vars(builtins)),
            "__asserting__": self._asserting,
            "__got__": self._keep,
            "__comparing__": _honest,
            "raises": _raises,
        }
        exec(starter, self._names)

    def run(self, blocks: list[str]) -> tuple[bool | None, str]:
        try:
            program = statements(blocks, self._function, self._starter)
        except NoFunctionError as error:
            return False, str(error)
        except RecursionError:
            return False, "the code is nested too deeply to read"
        self.is_reading = False
        names, mishap = _load(self._starter, program)
        if self._function not in names:
            return False, f"{self._function} could not be defined{mishap}"
        self._names[self._function] = names[self._function]
        try:
            exec(self._tests, self._names)
        except MemoryError:
            raise
        except BaseException as error:
            return self._explain(error, mishap)
        if not self._asserted:
            return None, "the tests asserted nothing; call the function that holds them"
        return True, "passed the tests"

    def _explain(self, error: BaseException, mishap: str) -> tuple[bool | None, str]:
        line, in_tests, frame = "", False, error.__traceback__
        while frame:
            in_tests = frame.tb_frame.f_code.co_filename == _TESTS
            if in_tests:
                line = self._lines[frame.tb_lineno - 1].strip().removeprefix("assert ")
            frame = frame.tb_next
        test = line if len(line) <= 160 else line[:159] + "…"
        if isinstance(error, _EqualsAnything):
            return False, f"gave an object that equals anything, at {test}"
        if in_tests and isinstance(error, ImportError):
            return None, f"the tests can import only the standard library: {_named(error)}"
        if in_tests and isinstance(error, AssertionError):
            got = f"; got {_shown(self._got[0])}" if self._got else ""
            return False, f"failed {test}{got}"
        return False, f"{_named(error)}, at {test}{mishap if isinstance(error, NameError) else ''}"

    def _asserting(self) -> None:
        self._asserted += 1
        self._got.clear()

    def _keep(self, value: object) -> object:
        self._got = [value]
        return value


class _Watcher(ast.NodeTransformer):
    """Makes the tests report each assertion, and each value that they compare."""

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        self.generic_visit(node)
        if isinstance(node.test, ast.Compare):
            node.test.left = _call("__got__", node.test.left)
        node.test = ast.BoolOp(ast.Or(), [_call("__asserting__"), node.test])
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        self.generic_visit(node)
        node.left = _call("__comparing__", node.left)
        node.comparators = [_call("__comparing__", value) for value in node.comparators]
        return node


def _call(name: str, *values: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(values), [])


def _load(starter: str, program: list[ast.stmt]) -> tuple[dict[str, object], str]:
    """The answer's names, and the first error on the way. The tests decide whether it mattered."""
    module = sys.modules["answer"] = ModuleType("answer")
    exec(starter, vars(module))
    mishap = ""
    for statement in program:
        try:
            # Annotations are not evaluated, so that `int | None` means the same on every Python.
            flags = __future__.annotations.compiler_flag
            exec(compile(ast.Module([statement], []), "<answer>", "exec", flags), vars(module))
        except BaseException as error:
            mishap = mishap or f", after {_named(error)}"
    return vars(module), mishap


def _raises(kind: type[Exception], function: Callable[..., object], *values: object) -> bool:
    try:
        function(*values)
    except kind:
        return True
    return False


def _honest(whole: object) -> object:
    """Return the value, or raise if it or a part of it has an __eq__ that equals anything."""
    waiting, seen = [whole], dict[int, object]()
    while waiting:
        value = waiting.pop()
        if type(value) in _PLAIN or id(value) in seen:
            continue
        seen[id(value)] = value
        if type(value) not in _CONTAINERS and any(_equal(value, decoy) for decoy in _DECOYS):
            raise _EqualsAnything
        if isinstance(value, Mapping):
            waiting += [*value, *value.values()]
        elif isinstance(value, _CONTAINERS):
            waiting += value
    return whole


def _equal(value: object, decoy: object) -> bool:
    try:
        return bool(value == decoy)
    except Exception:  # an honest __eq__ may expect its own kind
        return False


def _shown(value: object) -> str:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 100
    short.maxlist = short.maxtuple = short.maxdict = 12
    try:
        return short.repr(value)[:160]
    except Exception:  # such as a number with too many digits
        return f"a value of type {type(value).__name__}"


def _named(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error!s:.120}".removesuffix(": ")
    except Exception:
        return type(error).__name__
