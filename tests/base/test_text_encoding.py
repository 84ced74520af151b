"""A file's bytes give the same text however it was saved, or an error that says why not."""

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.text_encoding import decode_text
from tests.support.samples import picture

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["\ufeff问题,答案\n", "prompt\n" + "日本語" * 50, "\ufeffa", "a"])
def test_unicode_is_read_with_a_mark_or_without(text, encoding):
    warnings = []
    assert decode_text(text.encode(encoding), warnings) == text.lstrip("\ufeff")
    assert not warnings


def test_windows_1252_is_read_with_a_warning():
    warnings = []
    assert decode_text("a\r\n5 € im Café".encode("cp1252"), warnings) == "a\n5 € im Café"
    assert "Windows-1252" in warnings[0] and "line 2" in warnings[0]


@pytest.mark.parametrize(
    "data",
    [
        picture("PNG"),
        picture("JPEG"),
        b"\0\0\0\x18ftypmp42\0\0\0\0",
        bytes(64),
        "вопрос,expected\nWhat?,1".encode("utf-16-le"),
    ],
    ids=["png", "jpeg", "mp4", "zeros", "utf-16 with no mark and no ASCII start"],
)
def test_what_is_not_text_is_refused(data):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode_text(data, [])
