import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.checks.registry import grade
from local_llm_bench.checks.svg.geometry import IDENTITY, moved, transformed
from local_llm_bench.suites import load_suite
from tests.support.fuzzing import assert_linear

REFERENCE = load_suite("city-plan").cases[0].reference
XMLNS = 'xmlns="http://www.w3.org/2000/svg"'
ROADS = '<path d="M0 300H800M400 0V600" fill="none" stroke="#555" stroke-width="30"/>'
PLACES = [(100, 100), (500, 100), (100, 400), (500, 400)]
OBLIQUE = (
    '<rect width="60" height="90" fill="#999"/><path d="m60 0 20-15v90l-20 15z" fill="#666"/>'
    '<polygon points="0,0 20,-15 80,-15 60,0" fill="#ccc"/>'
)
SKEWED = (
    '<rect class="l" x="-40" width="40" height="90" transform="skewY(30)"/>'
    '<rect class="r" width="40" height="90" transform="skewY(-30)"/>'
)
FLAT = '<rect width="60" height="90" fill="#999"/>'


def drawing(*parts):
    return f'<svg {XMLNS} viewBox="0 0 800 600">{"".join(parts)}</svg>'


def placed(building, places=PLACES):
    return "".join(f'<g transform="translate({x} {y})">{building}</g>' for x, y in places)


def found(answer):
    return grade({"svg": "city"}, answer, "").checks[0]


def added(markup):
    return REFERENCE.replace("</svg>", f"{markup}</svg>")


RIGHT = {
    "the reference": REFERENCE,
    "oblique, amid prose": f"An <svg> city:\n{drawing(ROADS, placed(OBLIQUE))}\nEnjoy!",
    "skewed, by classes": drawing(
        "<style>/* walls */ .l { fill: #999 } .r { fill: #666 }</style>", ROADS, placed(SKEWED)
    ),
    "copies": drawing(
        f'<defs><g id="b">{OBLIQUE}</g></defs>',
        ROADS,
        *(f'<use href="#b" x="{x}" y="{y}"/>' for x, y in PLACES),
    ),
    "blocks": drawing(placed(f'<rect x="-30" y="-30" width="160" height="150"/>{OBLIQUE}')),
    "the usual doctype": '<?xml version="1.0"?><!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "a">'
    + drawing(ROADS, placed(OBLIQUE)),
}
UNSURE = {
    "shadows": drawing(ROADS, placed(f'<rect x="6" y="6" width="60" height="90"/>{FLAT}')),
    "pitched roofs": drawing(ROADS, placed(f'{FLAT}<polygon points="0,0 30,-30 60,0"/>')),
    "one road": drawing(ROADS.replace("M400 0V600", ""), placed(OBLIQUE)),
    "tilted by CSS": drawing(ROADS, f'<g style="transform: rotateX(50deg)">{placed(FLAT)}</g>'),
}
BOMB = '<g id="a0"/>' + "".join(
    f'<g id="a{n + 1}">' + f'<use href="#a{n}"/>' * 10 + "</g>" for n in range(12)
)
WRONG = {
    "flat": (drawing(ROADS, placed(FLAT)), "✗ 3D"),
    "no roads": (drawing(placed(OBLIQUE)), "✗ roads"),
    "one building": (drawing(ROADS, placed(OBLIQUE, PLACES[:1])), "✗ several"),
    "one building, four times": (drawing(ROADS, placed(OBLIQUE, PLACES[:1] * 4)), "✗ several"),
    "only names": (drawing('<g id="road"/><text>isometric 3D buildings</text>'), "✗ several"),
    "never used": (drawing(ROADS, f"<defs>{placed(OBLIQUE)}</defs>"), "✗ several"),
    "hidden": (drawing(ROADS, f'<g display="none">{placed(OBLIQUE)}</g>'), "✗ several"),
    "out of view": (REFERENCE.replace("0 0 800 600", "900 0 800 600"), "✗ several"),
    "painted over": (added('<rect width="100%" height="100%" fill="#fff"/>'), "✗ several"),
    "no xmlns": (REFERENCE.replace(XMLNS, ""), "✗ the SVG lacks"),
    "a script": (added("<script>1</script>"), "✗ the SVG has a script"),
    "a linked image": (added('<image href="city.png"/>'), "✗ the SVG loads"),
    "a linked style": (added("<style>@import 'a.css';</style>"), "✗ the SVG loads"),
}
REFUSED = {
    "unclosed": (REFERENCE.replace("</svg>", ""), "not well-formed"),
    "an unknown prefix": (added('<use xlink:href="#a"/>'), "unbound prefix"),
    "entities": (f'<!DOCTYPE svg [<!ENTITY a "aaa">]>{drawing("&a;")}', "declares entities"),
    "a copy of itself": (added('<g id="a"><use href="#a"/></g>'), "copy of itself"),
}
BEYOND_BOUNDS = {
    "too large": (added("<g/>" * 130_000), "over 500,000"),
    "too deep": (added("<g>" * 5000 + "</g>" * 5000), "nested"),
    "copies of copies": (added(BOMB), "20,000 elements"),
    "copies of a long path": (
        added(f'<path id="a" class="{"a" * 90_000}"/>' + '<use href="#a"/>' * 5000),
        "copies too much",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_cities_of_different_builds_pass(name):
    checked = found(RIGHT[name])
    assert (checked.passed, checked.label) == (True, "pass"), checked.reason
    assert checked.reason.count("✓") == 4 and not checked.metrics
    (picture,) = checked.artifacts
    assert picture.content.startswith("<svg ") and picture.content.endswith("</svg>")


@pytest.mark.parametrize("name", UNSURE)
def test_what_geometry_cannot_settle_is_for_a_person(name):
    checked = found(UNSURE[name])
    assert (checked.passed, checked.label) == (None, "review"), checked.reason


@pytest.mark.parametrize("name", WRONG)
def test_broken_variants_fail_for_their_reason_and_are_shown(name):
    answer, reason = WRONG[name]
    checked = found(answer)
    assert (checked.passed, checked.label) == (False, "fail") and reason in checked.reason
    assert XMLNS in checked.artifacts[0].content


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_safely_fails_and_is_not_shown(name):
    answer, reason = REFUSED[name]
    checked = found(answer)
    assert (checked.label, checked.artifacts) == ("fail", []) and reason in checked.reason


@pytest.mark.parametrize("name", BEYOND_BOUNDS)
def test_what_is_beyond_our_bounds_is_unscored_and_not_shown(name):
    answer, reason = BEYOND_BOUNDS[name]
    checked = found(answer)
    assert (checked.passed, checked.artifacts) == (None, []) and reason in checked.reason


@pytest.mark.parametrize("answer", ["I can't draw.", "Start with an <svg> element, then add."])
def test_no_svg_output(answer):
    assert (found(answer).passed, found(answer).label) == (False, "no SVG output")


def test_transforms_apply_from_the_right():
    matrix = transformed(IDENTITY, "translate(10) rotate(90, 1, 1) scale(2 3)")
    assert moved(matrix, (2, 1)) == pytest.approx((9, 4))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: added(f'<g transform="{"scale(" * n}"/>'),
        lambda n: added(f'<g fill="{"url( " * n}"/>'),
        lambda n: added(placed(OBLIQUE, PLACES[:1] * (n // 20))),
        lambda n: added(f"<style>{'a,' * n}b {{ {'fill: red;' * n} }}</style>"),
    ],
    ids=["transforms", "urls", "shared edges", "selectors"],
)
def test_time_is_linear(make):
    assert_linear(found, make)


VALUES = st.lists(
    st.sampled_from([*"MmZzhVcA0 ,-.%()", "1e999", "1e-320", "90", "scale(", "skewX(", "matrix("]),
    max_size=14,
).map("".join)


@given(VALUES, VALUES, VALUES)
def test_any_numbers_give_a_label(box, transform, data):
    shapes = (
        f'<path d="{data}"/><polygon points="{data}"/><rect width="{data}" height="{box}"/>'
        f"{OBLIQUE}"
    )
    group = f'<g transform="{transform}" stroke="red" stroke-width="{data}">{shapes}</g>'
    assert found(f'<svg {XMLNS} viewBox="{box}">{group}</svg>').label in ("pass", "review", "fail")
