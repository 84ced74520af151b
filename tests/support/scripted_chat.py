"""Plays a conversation through the real driver, with the replies given in advance."""

from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.driver import ActiveRun, Driver
from local_llm_bench.engine.mode_settings import with_defaults
from local_llm_bench.record import Call, Run, Seat

FAILED = ("", "failed")


class _Caller:
    def __init__(self, replies):
        self.stop, self._replies = Stop(), iter(replies)

    def context_of(self, seat):
        return 4096

    def call(self, task, ask, call_id, show):
        reply = next(self._replies)
        text, finish = (reply, "answered") if isinstance(reply, str) else reply
        call = Call(call_id, ask.seat.id, ask.seat.model, ask.step, ask.messages, text=text)
        call.finish, call.error = finish, None if finish == "answered" else finish
        return call


def go_on(run, steps, replies):
    """A reply is a text, or a text and its finish."""
    Driver(_Caller(replies), Run.apply).drive([ActiveRun(run, steps)])
    return run


def play(mode, prompt, replies, chain=None, **settings):
    chain = chain or [Seat("m", "m", mode.roles[0].name)]
    run = Run(mode.name, prompt, chain, settings=with_defaults(mode, settings))
    mode.check(run)
    return go_on(run, mode.run(run), replies)


def having(nodes, attribute):
    """The attributes of every node that has this one."""
    found = []
    for node in nodes:
        if isinstance(node, list):
            found += [node[1]] * (attribute in node[1]) + having(node[2:], attribute)
    return found
