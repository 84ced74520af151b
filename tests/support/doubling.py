"""A sheet of sums, and models that each know a share of them."""

import re

from tests.support.programs import asked, runs_folder

THREE = ("--chain", "tiny:1b,mid:3b,big:8b")


def sheet(folder, rows):
    path = folder / "doubling.csv"
    lines = (f"What is twice {n}?,{2 * n}\n" for n in range(1, rows + 1))
    path.write_text("question,answer\n" + "".join(lines))
    return path


def knowing(**tenths):
    """Each model is right on so many of every ten questions."""

    def reply(body):
        n = int(re.search(r"twice (\d+)", asked(body))[1])
        return f"It is {2 * n if n % 10 < tenths[body['model'].partition(':')[0]] else 0}."

    return reply


def saved():
    return max((runs_folder() / "harness").glob("*.json"))
