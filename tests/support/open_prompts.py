"""Prompts with no expected answer, and models that differ on them."""

from tests.support.programs import asked


def write_prompts(folder, count, name="prompts.txt", noun="topic"):
    path = folder / name
    path.write_text("".join(f"Write about {noun} {n}.\n" for n in range(1, count + 1)))
    return path


def answers_and_judges(body):
    """mid:3b writes the fine words, and any model that is asked to judge prefers those."""
    question = asked(body)
    if "two answers to it" in question:
        return "VOTE: A" if "Answer A:\nFine" in question else "VOTE: B"
    return f"{'Fine' if body['model'] == 'mid:3b' else 'Plain'} words on {question[-9:]}"
