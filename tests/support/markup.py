"""Markdown and view trees to write out, and ways to read what was written."""

from html.parser import HTMLParser

from hypothesis import strategies as st

from local_llm_bench.base.nodes import TAGS, h, text_of

PIECES = [
    *"*_~`\\$#|[]()<>!&:-+=.@\"' \t\n\n\n",
    *("**", "***", "__", "~~", "```", "~~~", "\n\n", "\n- ", "\n  - ", "\n1. ", "\n7) ", "\n> "),
    *("\n# ", "\n---\n", "\n|-|-:|\n", "\n```\n", "    ", "\\(", "\\)", "\\[", "\\]", "$$", "\r"),
    *(
        "](http://a.io)",
        "](",
        "]: ",
        "www.",
        "//",
        "a.io",
        "http://",
        "<b>",
        "&amp;",
        "<!--",
        "[ ] ",
    ),
    *("cat", "x", "42", "0", "日本", "é", "\xa0"),
]
markdownish = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
ANSWER = """## Working

First, **multiply** 17 * 23, *carefully*:

1. Split it: `20 + 3`
   - 17 × 20 = 340
   - 17 × 3 = 51
2. Add, as in [the notes](https://example.com/sums):
   ```python
   print(340 + 51)
   ```

| Step | Value |
|------|------:|
| ~~guess~~ | 390 |

> So \\(17 \\times 23\\) is **391**.
"""


def elements(tags, children):
    return st.builds(
        lambda tag, inner: h(tag, *inner), st.sampled_from(tags), st.lists(children, max_size=4)
    )


ANY_TAG = sorted(TAGS - {"img", "svg", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6"})
trees = st.recursive(markdownish, lambda inner: elements(ANY_TAG, inner), max_leaves=6)


def within(node, *tags):
    if isinstance(node, str):
        return []
    return [node] if node[0] in tags else [n for child in node[2:] for n in within(child, *tags)]


def lines(node):
    return [[text_of(cell) for cell in within(row, "th", "td")] for row in within(node, "tr")]


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
