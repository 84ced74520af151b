"""A check of your own, for headlines.csv."""


def check(answer: str, row: dict[str, str]) -> tuple[bool, str]:
    words = len(answer.split())
    if row["keyword"] not in answer.lower():
        return False, f"it lacks the word {row['keyword']}"
    return words <= 8, f"it has {words} words"
