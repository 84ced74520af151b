"""What a user does on the Harness tab."""

from tests.browser.steps import press

SUMS = b"question,answer\nWhat is 1+1?,2\nWhat is 2+2?,4\nWhat is 1*2?,2\n"


def upload(page, content=SUMS, name="sums.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def menu(page, name):
    return page.get_by_role("combobox", name=name, exact=True)


def begin(page):
    with page.expect_navigation():
        press(page, "Run")


def result(page):
    return page.request.get(f"/api/harness/{page.url.rpartition('/')[2]}").json()
