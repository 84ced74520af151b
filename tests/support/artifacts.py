"""A result that holds a model's page, and a server that plays it."""

import threading
from contextlib import contextmanager

from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.records.case import Artifact, Case, Checked, Score
from local_llm_bench.scorecard.gallery import artifact_nodes
from local_llm_bench.web.http import Route, WebServer, text_response
from local_llm_bench.web.routes.artifacts import artifact_routes
from tests.support.programs import Client

PAGE = "<!DOCTYPE html><script>alert(1)</script>"


def result_of(case, *scores):
    setups = [Row(score.setup, "alone", [score.setup]) for score in scores]
    result = Result(SuiteInfo("any", "", 1), "blind", [], setups, id="r1")
    result.cases, result.scores = [case], list(scores)
    return result


def with_page(page=PAGE, png="AAAA"):
    artifacts = [Artifact("png", "a.png", png), Artifact("html", "a.html", page)]
    checks = [Checked("app", True, None, "it works", artifacts=artifacts)]
    score = Score("a&b #2", "x/y", "pass", reason="it works", checks=checks)
    return result_of(Case("x/y", "", {"app": "todo"}), score)


def play_address(result):
    (button,) = [node for node in artifact_nodes(result, result.scores[0]) if node[0] == "button"]
    assert button[1]["data-action"] == "play"
    return button[1]["data-src"]


@contextmanager
def playing(result, allow_code=True):
    """Serves the artifact's route, and at / a page that frames it."""
    frame = f'<iframe sandbox="allow-scripts" src="{play_address(result)}" height="500"></iframe>'
    with WebServer(0) as web:
        web.routes = artifact_routes({result.id: result}.__getitem__, allow_code)
        web.routes.append(Route("GET", "/", lambda request: text_response(frame, "text/html")))
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Client(web.server_port)
        finally:
            web.shutdown()
