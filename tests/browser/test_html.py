"""What a report's HTML means to a browser."""

from local_llm_bench.base.nodes import h
from local_llm_bench.view.markdown import parse
from local_llm_bench.view.writers.html import to_html
from tests.support.markup import ANSWER
from tests.support.samples import PNG


def test_a_browser_reads_back_the_same_tree(page):
    tree = h(
        "div",
        *parse(ANSWER),
        *parse(r"\[ \text{</math><b>} \begin{cases} \sqrt{x} & 1 \end{cases} \]"),
        h("pre", "\n\na\r\nb"),
        h("pre", h("code", "\na")),
        h("textarea", "\n</textarea>"),
        h("a", "\x1b\x85&lt;", h("img", src=PNG), h("input", required=True), href="#a"),
        h("svg", h("rect", h("title", "<b>")), h("text", "a"), viewBox="0 0 1 1", role="'\r\n\""),
    )
    read = """html => {
        const tree = n => n.nodeType === 3 ? n.data : [n.localName,
            Object.fromEntries([...n.attributes].map(a => [a.name, a.value])),
            ...[...n.childNodes].map(tree)];
        return tree(new DOMParser().parseFromString(html, "text/html").body.firstChild);
    }"""
    assert page.evaluate(read, to_html(tree)) == tree
