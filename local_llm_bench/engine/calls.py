"""One call to a model, which always ends with a `Finish` that says how it went."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from local_llm_bench.backends.catalog import Catalog, unusable
from local_llm_bench.backends.interface import (
    Backend,
    BadToolCallError,
    Ending,
    Message,
    ModelInfo,
    Request,
    TooLongError,
)
from local_llm_bench.backends.transport import ConnectionLostError, ServerError
from local_llm_bench.base.errors import BenchError, InputError, NoServerError
from local_llm_bench.base.privacy import without_identity
from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.context_size import Contexts, drop_oldest, message_tokens
from local_llm_bench.engine.model_loading import Memory
from local_llm_bench.engine.retries import Retries, Tries, may_pass
from local_llm_bench.engine.thinking_models import TRIAL_TOKENS, Thinkers, is_same_start
from local_llm_bench.engine.timing import Stopwatch, total
from local_llm_bench.mode import Ask
from local_llm_bench.reading.thinking import split_so_far, split_thinking
from local_llm_bench.record import (
    CUT,
    Call,
    CallStarted,
    Event,
    Run,
    Seat,
    Task,
    TextArrived,
    Timing,
)
from local_llm_bench.records.conditions import thinking_of
from local_llm_bench.records.photos import PhotoStore

OPENING = 200  # characters; prompts that share this many are taken to share a cache
MAX_ANSWER = 2_000_000  # characters; only a server that ignores the token limit gets this far
THINKING_AT_ZERO = (
    "Thinking at temperature 0 can go round without end: try the model's default (@default)."
)
SHRUNK = "It ran out of context, which was shrunk"

Show = Callable[[Event], None]


class Caller:
    """Makes the calls of one job."""

    def __init__(
        self, catalog: Catalog, photo_store: PhotoStore, stop: Stop, contended: bool = False
    ) -> None:
        self.catalog = catalog
        self.stop = stop
        self.contexts = Contexts()
        self.retries = Retries(catalog, self.contexts, stop)
        self._photo_store = photo_store
        self._contended = contended
        self._memory = {name: Memory(backend, stop) for name, backend in catalog.backends.items()}
        self._preparing = threading.Lock()
        self._thinkers = Thinkers()
        self._openings: dict[str, set[int]] = {}  # by model: how its prompts have begun
        self._loaded_by_us: set[str] = set()
        self.last_model: str | None = None
        self._started = time.perf_counter()

    @property
    def outage(self) -> NoServerError | None:
        """Set once the job has given up waiting for a server."""
        return self.retries.outage

    def call(self, task: Task, ask: Ask, call_id: int, show: Show) -> Call:
        """Make the call. Retry after a temporary fault, or if we gave it too little room."""
        model = self.catalog.find(ask.seat.model)
        if reason := unusable(model):
            raise InputError(f"{model.name} cannot be used: {reason}.")
        ask = with_own_rule(ask)
        messages, tries = ask.messages, Tries(self.retries, model)
        sizes_context = self._sizes_context(ask.seat, model)
        loads: list[float | None] = []
        while True:
            call = Call(call_id, ask.seat.id, model.name, ask.step, messages, tools=ask.tools)
            call.max_tokens, call.dropped = task.max_tokens, len(ask.messages) - len(messages)
            call.retries = tries.failures
            if why := self.retries.set_aside.get(model.name):
                call.finish, call.error, call.put_off = "failed", why, True
                break
            request = self._request(task, ask, call, model)
            call.shrunk_from = self.contexts.shrunk_from(model) if sizes_context else None
            error = self._attempt(request, call, model, show, tries)
            loads.append(call.timing.load_s)
            if self.stop.asked:
                _blame_shrinking(call, request)
                break
            if error and call.finish == "failed":
                if not tries.again(error, request, sizes_context):
                    break
            elif _ran_out_of_context(call, request):
                fitting = self._make_room(ask, messages, request, model)
                # A chat that is scored must not forget its old turns for our lack of memory.
                is_unfair = call.shrunk_from and isinstance(task, Run) and task.trial
                if fitting is None or (is_unfair and len(fitting) < len(messages)):
                    _blame_shrinking(call, request)
                    break
                messages = fitting
            elif not self._was_cut_thinking(task, ask, call, request, tries):
                break
        self._settle(call, model)
        call.slow = bool(call.thinking) and thinking_of(ask.seat, task.think, model) == "off"
        if (load_s := total(loads)) is not None:
            call.timing.load_s, call.timing.cold = round(load_s, 6), True
        call.timing.ended_s = round(time.perf_counter() - self._started, 6)
        return call

    def _settle(self, call: Call, model: ModelInfo) -> None:
        if call.put_off and self.stop.asked:
            call.finish, call.error = "stopped", f"Stopped while waiting to try again: {call.error}"
        call.put_off = call.put_off and self.retries.is_worth_asking_later(model)

    def would_end_alike(self, failed: Call, seat: Seat) -> bool:
        """Whether a retry is pointless: it ran out of a shrunk context that has not grown since."""
        was_shrunk = (failed.error or "").startswith(SHRUNK)
        return was_shrunk and self.context_of(seat) <= failed.options.get("num_ctx", 0)

    def context_of(self, seat: Seat) -> int:
        model = self.catalog.find(seat.model)
        fixed = not self.catalog.backends[model.server].sets_context and model.max_context
        return fixed or seat.options.get("num_ctx") or self.contexts.size(model)

    def _sizes_context(self, seat: Seat, model: ModelInfo) -> bool:
        """Whether the size is ours to change: neither the server nor the user has fixed it."""
        return self.catalog.backends[model.server].sets_context and "num_ctx" not in seat.options

    def unload(self, name: str) -> bool:
        """Return whether the model was seen to leave memory."""
        model = self.catalog.models[name]
        backend, own_name = self.catalog.locate(model)
        self._memory[model.server].forget()
        tries = Tries(self.retries, model)
        while True:
            try:
                return backend.unload(own_name)
            except BenchError as error:
                if self.stop.asked or model.name in self.retries.set_aside:
                    return False
                if not (tries.outwait(error) or self.stop.asked):
                    raise

    def _request(self, task: Task, ask: Ask, call: Call, model: ModelInfo) -> Request:
        thinking = self._thinkers.plan(ask.seat, task.think, model)
        call.slow = thinking.unasked
        options = dict(ask.seat.options)
        if (form := options.pop("format", None)) and not ask.own_form:
            options["format"] = task.schema if form == "schema" else form
        backend, own_name = self.catalog.locate(model)
        request = Request(
            model=own_name,
            messages=[self._with_pixels(message) for message in call.messages],
            temperature=ask.seat.temperature,
            seed=ask.seat.seed,
            max_tokens=task.max_tokens + thinking.room,
            context=self.context_of(ask.seat),
            think=thinking.switch,
            tools=ask.tools,
            options=options,
        )
        call.options = backend.options(request)
        return request

    def _with_pixels(self, message: Message) -> Message:
        if "images" not in message:
            return message
        return {**message, "images": [self._photo_store.read(photo) for photo in message["images"]]}

    def _attempt(
        self, request: Request, call: Call, model: ModelInfo, show: Show, tries: Tries
    ) -> BenchError | None:
        backend, memory = self.catalog.backends[model.server], self._memory[model.server]
        show(CallStarted(replace(call, timing=Timing())))
        self.last_model = model.name
        try:
            with self._preparing, tries.loading():
                ready = memory.prepare(request)
            call.memory = ready.loaded
            call.timing = Timing(load_s=ready.load_s, cold=ready.cold, contended=self._contended)
            call.timing.cached = self._seen_before(call)
            with tries.reading(request):
                ending = self._stream(backend, request, call, show)
        except BadToolCallError as error:  # the model's mistake, so it counts as its reply
            call.bad_tool_call, ending = without_identity(str(error)), Ending("stop")
        except BenchError as error:
            memory.forget()
            if isinstance(error, ConnectionLostError):
                memory.abandon(request)
            _set_failure(call, request, error, self.stop)
            return error
        self.retries.note_answer(model)
        _set_finish(call, request, ending)
        return None

    def _stream(self, backend: Backend, request: Request, call: Call, show: Show) -> Ending:
        watch = Stopwatch(call.timing)
        texts: list[str] = []
        thoughts: list[str] = []
        ending, size = None, 0
        try:
            for chunk in backend.chat(request, self.stop):
                self.retries.last_heard = time.monotonic()
                size += len(chunk.text) + len(chunk.thinking)
                if size > MAX_ANSWER:
                    raise ServerError(f"The answer is longer than {MAX_ANSWER:,} characters.")
                if chunk.text or chunk.thinking:
                    texts.append(chunk.text)
                    thoughts.append(chunk.thinking)
                    watch.saw(chunk.text)
                    show(TextArrived(call.id, chunk.text, chunk.thinking))
                if chunk.tool_calls:
                    call.tool_calls += chunk.tool_calls
                    watch.saw("")
                ending = chunk.ending or ending
        finally:
            watch.finish(ending, any("images" in message for message in call.messages))
            _set_text(call, "".join(texts), "".join(thoughts), ending)
        if ending is None or (ending.reason == "repeat" and self.stop.at_once):
            raise ConnectionLostError(f"The reply from {backend.address.url} broke off.")
        return ending

    def _seen_before(self, call: Call) -> bool | None:
        """Whether the server may have cached this prompt's opening.

        None if we did not load the model, since we cannot know what it was asked before.
        """
        if call.timing.cold:
            self._loaded_by_us.add(call.model)
            self._openings.pop(call.model, None)
        seen = self._openings.setdefault(call.model, set())
        first = next((m for m in call.messages if m["role"] != "system"), call.messages[0])
        marks = set(map(hash, first.get("images") or [first["content"][:OPENING]]))
        repeated = not seen.isdisjoint(marks)
        seen |= marks
        return repeated if repeated or call.model in self._loaded_by_us else None

    def _make_room(
        self, ask: Ask, messages: list[Message], request: Request, model: ModelInfo
    ) -> list[Message] | None:
        """The messages to try next, after growing the context or else trimming a chat."""
        needed = sum(map(message_tokens, messages)) + request.max_tokens
        if self._sizes_context(ask.seat, model) and (
            self.contexts.size(model) > request.context or self.contexts.grow(model, needed)
        ):
            return messages
        if ask.pinned is None:
            return None
        room = max(request.context - request.max_tokens, request.context // 2)
        shorter = drop_oldest(messages, ask.pinned, room)
        return shorter if len(shorter) < len(messages) else None

    def _was_cut_thinking(
        self, task: Task, ask: Ask, call: Call, request: Request, tries: Tries
    ) -> bool:
        """Learn whether the model thinks unasked. True if that cut its answer off, so we retry."""
        model = self.catalog.models[call.model]
        if request.think or call.slow:
            return False
        cut = call.finish == "cut_off" and ask.seat.options.get("think_tokens") != 0
        if call.thinking:
            self._thinkers.learn(model, True)
        elif cut and self._thinkers.is_in_doubt(model):
            # On a fault, nothing is learnt.
            with contextlib.suppress(BenchError), tries.reading(request):
                trial = replace(request, think=True, max_tokens=TRIAL_TOKENS)
                chunks = self.catalog.backends[model.server].chat(trial, self.stop)
                thought = "".join(chunk.thinking for chunk in chunks)
                self._thinkers.learn(model, is_same_start(call.text, thought))
        return cut and self._thinkers.plan(ask.seat, task.think, model).unasked


def with_own_rule(ask: Ask) -> Ask:
    """A seat's system prompt comes after the one that all seats share."""
    if not (rule := ask.seat.options.get("rule")):
        return ask
    first, *rest = ask.messages
    if first["role"] == "system":
        return replace(ask, messages=[{**first, "content": f"{first['content']}\n\n{rule}"}, *rest])
    messages = [{"role": "system", "content": rule}, *ask.messages]
    return replace(ask, messages=messages, pinned=None if ask.pinned is None else ask.pinned + 1)


def _set_text(call: Call, text: str, thinking: str, ending: Ending | None) -> None:
    if thinking:  # the server has separated thinking from the answer
        inline, answer = "", text
    elif ending and ending.reason == "stop":
        inline, answer = split_thinking(text)
    else:
        inline, answer = split_so_far(text, call.slow)
    call.text, call.thinking = answer, "\n".join(filter(None, (thinking.strip(), inline)))
    if not answer.strip():
        call.timing.first_answer_s = None


def _set_failure(call: Call, request: Request, error: BenchError, stop: Stop) -> None:
    if stop.at_once:
        call.finish, call.error = "stopped", "Stopped before it finished."
    elif isinstance(error, TooLongError):
        call.finish = "too_long"
        context = _context_given(call, request)
        call.error = f"The prompt does not fit a context of {context:,} tokens ({error})."
    else:
        call.finish, call.error = "failed", without_identity(str(error))
        call.put_off = may_pass(error)


def _blame_shrinking(call: Call, request: Request) -> None:
    """A call that ran out of a context which we had made smaller says nothing about the model."""
    if call.shrunk_from and _ran_out_of_context(call, request):
        call.finish, call.put_off = "failed", True
        call.error = (
            f"{SHRUNK} from {call.shrunk_from:,} to "
            f"{request.context:,} tokens for lack of memory. Close other programs to free some."
        )


def _set_finish(call: Call, request: Request, ending: Ending) -> None:
    context = request.context if "num_ctx" in call.options else None
    if context and ending.prompt_tokens == context:  # an old server, which ignores truncate: false
        call.finish = "too_long"
        call.error = f"The prompt filled all {context:,} tokens of context, so it was shortened."
    elif ending.reason == "repeat":
        call.finish, call.error = "looped", "It kept repeating itself, so the server ended it."
    elif ending.reason == "length":
        call.finish = "cut_off"
        limit, written = f"the limit of {request.max_tokens:,} tokens", call.timing.tokens
        if _context_filled(call, request):
            limit = "the end of its context"
        elif written and written < request.max_tokens * 0.9:
            limit = f"a limit of the server's own after {written:,} tokens"
        call.error = f"It reached {limit}{'' if call.text or not call.thinking else ', thinking'}."
    else:
        call.finish = "answered"
    if call.finish in CUT and call.thinking and not call.text and request.temperature == 0:
        call.error = f"{call.error} {THINKING_AT_ZERO}"


def _context_filled(call: Call, request: Request) -> bool:
    written, read = call.timing.tokens, call.timing.prompt_tokens
    if written is None or written >= request.max_tokens:
        return False
    return read is None or read + written >= _context_given(call, request) * 0.9


def _context_given(call: Call, request: Request) -> int:
    """A server may have loaded the model with another context than was asked for."""
    return (call.memory and call.memory.context_length) or request.context


def _ran_out_of_context(call: Call, request: Request) -> bool:
    return call.finish == "too_long" or (
        call.finish == "cut_off" and _context_filled(call, request)
    )
