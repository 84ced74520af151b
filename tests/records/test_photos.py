"""Which photos are taken, refused and warned about."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.base.files import write_atomic
from local_llm_bench.records.photos import PhotoStore
from tests.support.data import shared_data
from tests.support.fuzzing import assert_linear
from tests.support.samples import picture

USABLE = {"JPEG": "jpg", "PNG": "png", "WEBP": "webp"}


@pytest.fixture
def photo_store(tmp_path):
    return PhotoStore(tmp_path)


@pytest.mark.parametrize("form", USABLE)
def test_a_photo_is_kept_once_saved_under_its_real_type(photo_store, tmp_path, form):
    photo = photo_store.add(picture(form), "misnamed.gif")
    assert photo.id.endswith(USABLE[form])
    with pytest.raises(NotFoundError):
        PhotoStore(tmp_path).read(photo.id)
    photo_store.save()
    assert PhotoStore(tmp_path).read(photo.id) == picture(form)


@pytest.mark.parametrize("form", USABLE)
@pytest.mark.parametrize("orientation", [None, 1, 2, 6, 8, 9])
def test_a_turned_photo_is_warned_about(photo_store, form, orientation):
    warnings = photo_store.warnings(photo_store.add(picture(form, orientation), "phone.x"))
    assert [text[:7] for text in warnings] == (["phone.x"] if orientation in (2, 6, 8) else [])


def test_real_photos(photo_store):
    photos = [photo_store.add_file(path) for path in sorted(shared_data("exif").glob("*.jpg"))]
    assert [photo.name for photo in photos if not photo_store.warnings(photo)] == [
        "Landscape_1.jpg"
    ]
    assert len(photos) == 5


def test_damaged_exif_is_no_reason_to_refuse(photo_store):
    data = picture("JPEG", 6).replace(b"MM\0*\0\0\0\x08", b"MM\0*\x7f\0\0\x08")
    assert photo_store.warnings(photo_store.add(data, "a.jpg")) == []


@pytest.mark.parametrize(
    ("named", "data"),
    [
        *((form, picture(form)) for form in ("GIF", "TIFF", "BMP")),
        ("PDF", b"%PDF-1.7\n"),
        ("HEIC", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"),
        ("AVIF", b"\0\0\0\x1cftypavif\0\0\0\0avifmif1"),
        ("AVIF", b"\0\0\0\x1cftypmif1\0\0\0\0mif1avif"),
        ("SVG", b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>'),
        ("empty", b""),
        ("not a PNG, JPEG or WebP", b"BMW service notes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_used_is_refused_by_name(photo_store, named, data):
    with pytest.raises(InputError, match=rf"^photo\.jpg is (an? )?{named}"):
        photo_store.add(data, "photo.jpg")


@pytest.mark.parametrize("form", USABLE)
def test_a_file_cut_at_any_byte_is_refused(photo_store, form):
    data = picture(form, 6)
    for length in range(12, len(data)):
        with pytest.raises(InputError, match="cut short"):
            photo_store.add(data[:length], "a")


def test_a_thumbnails_end_is_not_the_photos_and_a_trailer_is_allowed(photo_store):
    data = picture("JPEG")
    with_thumbnail = data[:2] + b"\xff\xe2" + (len(data) + 2).to_bytes(2, "big") + data + data[2:]
    assert photo_store.add(with_thumbnail + b"a video", "a").id.endswith("jpg")
    with pytest.raises(InputError, match="cut short"):
        photo_store.add(with_thumbnail[:-5], "a")


def test_two_uploads_of_one_photo_may_be_saved_at_once(photo_store, monkeypatch):
    photo = photo_store.add(picture("PNG"), "a")

    def let_the_other_finish(path, data):
        monkeypatch.setattr("local_llm_bench.records.photos.write_atomic", write_atomic)
        photo_store.save()

    monkeypatch.setattr("local_llm_bench.records.photos.write_atomic", let_the_other_finish)
    photo_store.save()
    assert photo_store.read(photo.id) == picture("PNG")


def examine(data):
    photo_store = PhotoStore(Path("never written"))
    with contextlib.suppress(InputError):
        photo = photo_store.add(data, "a")
        assert photo_store.read(photo.id) == data
        photo_store.warnings(photo)


TOKENS = [b"\xff\xe1", b"\xff\xda", b"\xff\xd9", b"\xff" * 4, b"\0" * 4, b"II", b"eXIf", b"IEND"]
EDIT = st.tuples(
    st.integers(0, 200), st.integers(0, 4), st.sampled_from(TOKENS) | st.binary(max_size=4)
)


@given(st.sampled_from([picture(form, 6) for form in USABLE]), st.lists(EDIT, max_size=6))
def test_any_damage_is_taken_or_refused(data, edits):
    for at, removed, put in edits:
        data = data[:at] + put + data[at + removed :]
    examine(data)


@pytest.mark.parametrize(
    ("start", "piece", "end"),
    [
        (b"\x89PNG\r\n\x1a\n", b"\0\0\0\0eXIf\0\0\0\0", b"\0\0\0\0IEND\0\0\0\0"),
        (b"\xff\xd8", b"\xff\xe1\0\0", b"\xff\xda\0\2 picture \xff\xd9"),
        (b"\xff\xd8", b"\xff\xff\xff\0", b""),
        (b"RIFF\x20\0\0\0WEBP", b"EXIF\0\0\0\0", b" " * 32),
        (b"", b" <!--", b""),
    ],
    ids=["png", "jpeg", "jpeg-padding", "webp", "svg"],
)
def test_time_is_linear(start, piece, end):
    assert_linear(examine, lambda count: start + piece * count + end)
