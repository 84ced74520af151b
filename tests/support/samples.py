"""Small pictures and scores that several test files use."""

import io

from PIL import Image

from local_llm_bench.base.paths import SUITES
from local_llm_bench.records.case import Score

PNG = "data:image/png;base64,AAAA"
PHOTO = min((SUITES / "receipts").glob("*.png"))


def picture(form, orientation=None):
    file, exif = io.BytesIO(), Image.Exif()
    if orientation:
        exif[0x0112] = orientation
    Image.linear_gradient("L").resize((16, 16)).save(file, form, exif=exif.tobytes())
    return file.getvalue()


OUTCOMES = {"p": "pass", "f": "fail", "c": "cut", "u": "unscored"}


def scored(**setups):
    """Scores and setups from a letter an answer. With spaces, each word is one case's repeats."""
    scores = [
        Score(setup, f"q{case}", OUTCOMES[letter], repeat=repeat)
        for setup, text in setups.items()
        for case, word in enumerate(text.split() if " " in text else text)
        for repeat, letter in enumerate(word)
    ]
    return scores, list(setups)
