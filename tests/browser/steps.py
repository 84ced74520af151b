"""What a user does on the page, and what they then see."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def open_tab(page, mode="blind"):
    page.goto(f"/#/modes/{mode}")
    expect(page.locator(f".top [data-tab={mode}]")).to_have_attribute("aria-current", "page")
    expect(chain(page).first).to_be_visible()


def chain(page):
    return page.locator(".chain .seat")


def start(page, prompt="Hi"):
    page.locator(".prompt-box").fill(prompt)
    with page.expect_navigation():
        press(page, "Run")


def ended(page, status="done"):
    expect(page.locator(".viewer > .bar")).to_have_attribute("data-status", status)
    expect(page.locator(".tree > *")).to_be_visible()


def run(page, prompt="Hi"):
    """Run the open tab to its end, and return the record."""
    start(page, prompt)
    ended(page)
    return record(page)


def record(page):
    return page.request.get(f"/api/runs/{page.url.rpartition('/')[2]}").json()


def card(page, seat):
    return page.locator(f'.cards > [data-key="/{seat}"]')


def overflow(page):
    """By how many pixels the page is wider than the window."""
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def outline(page, selector=".run"):
    """The view as nested lists, without what belongs to the page alone or to exports alone."""
    return page.locator(selector).evaluate(
        """function outline(element) {
            const skipped = ["src", "aria-expanded", "open"];
            const attributes = [...element.attributes].filter((a) => !skipped.includes(a.name));
            const children = [];
            for (const child of element.childNodes) {
                if (["page", "export"].includes(child.dataset?.only)) continue;
                if (child instanceof Element) children.push(outline(child));
                else if (children.at(-1)?.charAt) children.push(children.pop() + child.data);
                else if (child.data) children.push(child.data);
            }
            const named = Object.fromEntries(attributes.map((a) => [a.name, a.value]));
            return [element.localName, named, ...children];
        }"""
    )
