"""Photos: upright, refused by name, and sent only on Run."""

import io

from PIL import Image, ImageChops, ImageOps, ImageStat

from tests.browser.steps import expect, open_tab, overflow, press, run
from tests.support.data import shared_data
from tests.support.programs import runs_folder

HAND_OVER = """async ([kind, count]) => {
    const canvas = new OffscreenCanvas(4, 4);
    canvas.getContext("2d");
    const blob = await canvas.convertToBlob();
    const data = new DataTransfer();
    for (let n = 1; n <= count; n++) data.items.add(new File([blob], `${kind}${n}.png`, blob));
    const init = { clipboardData: data, dataTransfer: data, bubbles: true };
    document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, init));
}"""


def saved(photo):
    return Image.open(io.BytesIO((runs_folder() / "images" / photo["id"]).read_bytes()))


def check_upright(page, paths):
    open_tab(page, "vision")
    page.locator("input[type=file]").set_input_files(paths)
    expect(page.locator(".thumbnails img")).to_have_count(len(paths))
    assert not (runs_folder() / "images").exists()
    photos = run(page, "")["images"]
    assert [photo["name"] for photo in photos] == [path.name for path in paths]
    for path, photo in zip(paths, photos):
        wanted, got = (
            ImageOps.exif_transpose(Image.open(io.BytesIO(path.read_bytes()))),
            saved(photo),
        )
        assert got.size == wanted.size and not got.getexif()
        assert max(ImageStat.Stat(ImageChops.difference(got, wanted.convert("RGB"))).mean) < 8


def test_phone_photos_arrive_upright(page):
    check_upright(page, sorted(shared_data("exif").glob("*.jpg")))


def test_every_orientation_arrives_upright(page, tmp_path):
    picture, exif = Image.new("RGB", (96, 64), "white"), Image.Exif()
    picture.paste("black", (0, 0, 32, 32))
    for orientation in range(1, 9):
        exif[0x0112] = orientation
        picture.save(tmp_path / f"{orientation}.jpg", exif=exif)
    check_upright(page, sorted(tmp_path.glob("*.jpg")))


def test_a_photo_opens_to_full_size_beside_its_fields(page, web, fake):
    fake.reply, picture = lambda body: "total: 5", io.BytesIO()
    Image.new("RGB", (1500, 2000), "white").save(picture, "PNG")
    photo = web.post("/api/images?name=a.png", picture.getvalue()).json
    settings = {"read_as": "fields", "field": ["total:money"]}
    started = web.post("/api/runs", {"mode": "vision", "images": [photo], "settings": settings})
    web.finished(f"/api/runs/{started.json['id']}")
    page.goto(f"/#/runs/{started.json['id']}")
    page.get_by_text("Enlarge").click()
    shown, grid = (page.locator(f".beside {part}").bounding_box() for part in ("img", "table"))
    assert shown["width"] > 400 and shown["x"] + shown["width"] < grid["x"]
    page.get_by_label("Full size").check()
    assert page.locator(".beside img").bounding_box()["width"] >= 1500 and overflow(page) == 0


def test_photos_are_dropped_or_pasted_and_refused_by_name(page):
    open_tab(page, "vision")
    heic = {"name": "IMG_1.heic", "mimeType": "image/heic", "buffer": b"\0\0\0\x18ftypheic"}
    page.locator("input[type=file]").set_input_files(heic)
    expect(page.get_by_role("alert")).to_contain_text("IMG_1.heic is not an image")
    page.evaluate(HAND_OVER, ["paste", 1])
    page.evaluate(HAND_OVER, ["drop", 8])
    expect(page.get_by_role("alert")).to_contain_text("drop8.png was left out")
    press(page, "Remove drop1.png")
    photos = run(page, "")["images"]
    assert [p["name"] for p in photos] == ["paste1.png", *(f"drop{n}.png" for n in range(2, 8))]
    assert saved(photos[0]).getpixel((0, 0))[:3] == (255, 255, 255)  # it was transparent
