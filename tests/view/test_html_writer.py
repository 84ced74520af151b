"""View nodes to HTML."""

from __future__ import annotations

import pytest

from local_llm_bench.base.nodes import h
from local_llm_bench.view.writers.html import to_html
from tests.support.samples import PNG


def test_text_and_attributes_are_escaped():
    node = h("p", "<b>&\0\ud800", h("br"), title='"><')
    assert to_html(node) == '<p title="&quot;&gt;&lt;">&lt;b&gt;&amp;\ufffd\ufffd<br></p>'


@pytest.mark.parametrize(
    "node",
    [
        h("script"),
        h("p", onclick="x"),
        h("p", style="x"),
        ["p", {"data-a b": ""}],
        h("a", href="https://example.com"),
        h("img", src="/api/images/x.jpg"),
        h("img", src="data:text/html;base64,AAAA"),
        h("br", "text"),
    ],
)
def test_what_is_not_allowed_is_refused(node):
    with pytest.raises(ValueError):
        to_html(h("div", node))


def test_only_the_live_pages_nodes_are_left_out():
    node = h("p", *(h("span", where, data_only=where) for where in ("page", "html", "export")))
    assert to_html(node) == (
        '<p><span data-only="html">html</span><span data-only="export">export</span></p>'
    )


def test_images_are_embedded_or_described():
    node = h("p", h("img", src="/a.png"), h("img", src="/gone.png", alt="<cat>"), h("img", src=PNG))
    assert to_html(node, {"/a.png": PNG}.get) == (
        f'<p><img src="{PNG}">&lt;cat&gt;<img src="{PNG}"></p>'
    )
    with pytest.raises(ValueError, match="outside the document"):
        to_html(node, lambda source: source)


def test_the_file_holds_nothing_that_a_terminal_obeys():
    assert to_html("\x1b[2J\r\u202e\t\n") == "&#27;[2J&#13;&#8238;\t\n"
