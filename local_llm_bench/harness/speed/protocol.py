"""Measuring speed: unload, warm up, then time prompts that the server cannot have cached."""

from __future__ import annotations

import hashlib
import os
import random
from dataclasses import replace

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.options import check_options
from local_llm_bench.engine.request import check_request, make_chain, provenance, seeded
from local_llm_bench.engine.timing import FEWEST_FOR_A_RATE
from local_llm_bench.harness.options import Protocol
from local_llm_bench.harness.plan import HarnessModes, HarnessRequest
from local_llm_bench.harness.result import Measured, Result, SuiteInfo
from local_llm_bench.harness.runner import Runner
from local_llm_bench.harness.speed.power import PowerMeter
from local_llm_bench.harness.speed.progress import speed_progress
from local_llm_bench.record import Call, Run, Seat, Timing, new_id
from local_llm_bench.records.speed import SPEED, Speed, measure

OWN_TOKENS = 80  # the unique openings, the instructions and a chat template
# Each is one token in common vocabularies, so a count of words is near a count of tokens.
_WORDS = """river stone cloud house road light tree bird fish green blue red water night king
ship door fire wind garden mountain letter winter market bridge forest window horse""".split()  # noqa: SIM905


def speed_result(request: HarnessRequest, modes: HarnessModes, catalog: Catalog) -> Result:
    protocol = request.protocol or Protocol()
    protocol = replace(protocol, prompt_tokens=sorted(set(protocol.prompt_tokens)))
    chain = make_chain(modes.solo, request, {}, catalog)
    digest = hashlib.sha256(dumps(protocol).encode()).hexdigest()
    result_id, created = new_id()
    suite = SuiteInfo(SPEED, digest, 0, source=SPEED)
    result = Result(suite, modes.solo.name, chain, [], id=result_id, created=created)
    result.protocol, result.setup, result.think = (
        protocol,
        provenance(chain, catalog),
        request.think,
    )
    return result


def check_protocol(request: HarnessRequest, modes: HarnessModes) -> None:
    check_request(modes.solo, request)
    protocol = request.protocol or Protocol()
    if not 1 <= len(protocol.prompt_tokens) <= 20:
        raise InputError("Give from 1 to 20 prompt sizes, such as 256,1024,4096.")
    check_options(protocol)
    for wanted in request.chain or []:
        if name := next((n for n in ("think_tokens", "format") if wanted.options.get(n)), None):
            raise InputError(f"The speed test has every model write alike. Leave {name} out.")


class SpeedRunner(Runner):
    progress = staticmethod(speed_progress)

    @staticmethod
    def has_gaps(result: Result) -> bool:
        return result.has_gaps() or any(speed.generation is None for speed in result.speed)

    def _ask_everything(self) -> None:
        protocol = self._result.protocol or Protocol()
        for seat in self._result.chain:
            largest = self._probe(seat, protocol, protocol.prompt_tokens[-1], "")
            self._reserve([largest])
        for place, seat in enumerate(self._result.chain):
            if not self._caller.stop.asked:
                self._measure_seat(place, seat, protocol)

    def _is_complete(self) -> bool:
        result = self._result
        sizes = len(result.protocol.prompt_tokens) if result.protocol else 0
        return len(result.speed) == len(result.chain) * sizes

    def _measure_seat(self, place: int, seat: Seat, protocol: Protocol) -> None:
        def run_probes(name: str, size: int, count: int) -> list[Call]:
            names = (f"{place}-{size}-{name}{n}" for n in range(count))
            runs = [self._probe(seat, protocol, size, run_id) for run_id in names]
            self._driver.drive(map(self._begin, runs))
            return [call for run in runs for call in run.calls]

        unloaded = self._caller.unload(seat.model)
        calls = run_probes("warmup", protocol.prompt_tokens[0], protocol.warmups)
        for size in protocol.prompt_tokens:
            with PowerMeter() as meter:
                samples = run_probes("sample", size, protocol.samples)
            if self._caller.stop.asked:
                return
            calls += samples
            speed = _speed(seat, size, samples)
            speed.load_s = calls[0].timing.load_s if unloaded else None
            model = self._caller.catalog.models[seat.model]
            is_local = self._caller.catalog.servers[model.server].local
            if is_local and speed.generation and not any(call.retries for call in samples):
                speed.watts, speed.watts_source = meter.watts, meter.source
            self.record(Measured(speed))
            self._checkpoint()

    def _probe(self, seat: Seat, protocol: Protocol, size: int, run_id: str) -> Run:
        """One timed run.

        Each message starts with random text, so that no prefix cache can be hit.
        """
        filler = " ".join(random.Random(size).choices(_WORDS, k=size - OWN_TOKENS))
        return Run(
            mode=self._modes.solo.name,
            rule=f"{os.urandom(4).hex()} is this request's number. You write stories.",
            prompt=f"{os.urandom(4).hex()} Some words: {filler}.\n\nWrite a very long story, of "
            "at least twenty chapters, about a journey. Begin at once with the first chapter.",
            # All get the same room, whether they think in it or not.
            chain=seeded([replace(seat, options=seat.options | {"think_tokens": 0})], 0),
            max_tokens=protocol.output_tokens,
            think=self._result.think,
            id=run_id,
            created=self._result.created,
            kind="speed",
        )


def _speed(seat: Seat, size: int, samples: list[Call]) -> Speed:
    timings = [call.timing for call in samples if call.has_text and call.timing.tokens]
    # A second try may find its prompt in the server's cache.
    fresh = [c.timing for c in samples if c.has_text and c.timing.tokens and not c.retries]
    firsts = [timing.first_token_s and timing.first_token_s * 1000 for timing in fresh]
    speed = Speed(
        seat.model,
        seat.id,
        size,
        prompt_tokens=timings[0].prompt_tokens if timings else None,
        generation=measure([timing.tokens_per_s for timing in timings]),
        prompt=measure([_prompt_rate(timing) for timing in fresh]),
        first_token_ms=measure(firsts),
        by_clock=any(timing.rate_by_clock for timing in timings),
        memory=samples[-1].memory,
    )
    speed.noisy = bool(speed.generation and speed.generation.noisy)
    if lost := [call for call in samples if call.timing.tokens_per_s is None]:
        cause = lost[0].error or f"It wrote under {FEWEST_FOR_A_RATE} tokens, or was not counted."
        speed.problem = f"{len(lost)} of {len(samples)} samples gave no speed. {cause}"
    elif any(timing.waited_s for timing in timings):
        speed.problem = "The server kept some samples waiting, so other work was running on it."
    return speed


def _prompt_rate(timing: Timing) -> float | None:
    seconds = timing.first_token_s if timing.rate_by_clock else timing.prompt_s
    read = (timing.prompt_tokens or 0) - (timing.cached_tokens or 0)
    return read / seconds if read > 0 and seconds else None
