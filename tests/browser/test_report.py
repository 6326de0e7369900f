"""Clicking through reports. The `page` fixture fails on a console error or a network request."""

import csv
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support import ROOT

import nofluke

TICKETS = ROOT / "examples/tickets"


@cache
def tickets():
    systems = {name: TICKETS / f"{name}.csv" for name in ("words", "chars")}
    return nofluke.compare(TICKETS / "gold.csv", systems, analysis=True)


def column(name, field):
    with open(TICKETS / f"{name}.csv", encoding="utf-8") as file:
        return np.array([row[field] for row in csv.DictReader(file)])


GOLD, TEXTS = column("gold", "label"), column("gold", "text")
WORDS, CHARS = column("words", "prediction"), column("chars", "prediction")


@pytest.fixture
def show(page, tmp_path):
    def show(result):
        result.save(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return (tmp_path / "report.html").stat().st_size

    return show


def listed(page):
    """The numbers of the items that the browser finds, over all its pages."""
    found = []
    while True:
        found += [int(text[1:]) for text in page.locator("#browser .about b").all_inner_texts()]
        following = page.get_by_role("button", name="Next")
        if not (following.is_visible() and following.is_enabled()):
            return found
        following.click()


def numbers(mask):
    return (np.flatnonzero(mask) + 1).tolist()


def cell(page, gold, output):
    labels = page.locator("#confusions tbody th").all_inner_texts()
    row = page.locator("#confusions tbody tr").nth(labels.index(gold))
    return row.locator("td").nth(labels.index(output))


def test_the_verdict_leads_and_the_questions_follow(page, show):
    show(tickets())
    assert page.locator("h1").inner_text().startswith("chars beats words on accuracy by 28.3")
    assert page.locator("h2").all_inner_texts() == [
        *["Is it real?", "How big is it?", "How general is it?"],
        *["Where are the errors?", "Items", "Method"],
    ]
    page.locator("nav").get_by_text("Method").click()
    assert page.locator("#method h2").bounding_box()["y"] < 900


def test_a_dot_stands_at_its_score(page, show):
    show(tickets())
    figure = page.locator("[data-figure=scores]")

    def middle(locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2

    at_40, at_80 = (middle(figure.locator(".ticks").get_by_text(t)) for t in ("40", "80"))
    dot = middle(figure.locator(".row", has_text="chars").locator("circle"))
    shown = 40 + 40 * (dot - at_40) / (at_80 - at_40)
    assert shown == pytest.approx(100 * np.mean(GOLD == CHARS), abs=0.2)


def test_the_matrix_counts_normalises_subtracts_and_shows_its_items(page, show):
    show(tickets())
    ours, its = ((GOLD == "billing") & (side == "product") for side in (CHARS, WORDS))
    assert cell(page, "billing", "product").inner_text() == str(ours.sum())
    cell(page, "billing", "product").click()
    assert listed(page) == numbers(ours)
    page.locator("[name=values]").select_option("shares")
    share = 100 * ours.sum() / (GOLD == "billing").sum()
    assert cell(page, "billing", "product").inner_text() == f"{share:.1f}"
    assert cell(page, "billing", "billing").inner_text()
    page.get_by_label("Hide the diagonal").check()
    assert not cell(page, "billing", "billing").inner_text()

    page.locator("[name=values]").select_option("counts")
    page.locator("[name=matrix]").select_option(label="chars − words")
    ours, its = ((GOLD == "account") & (side == "product") for side in (CHARS, WORDS))
    assert cell(page, "account", "product").inner_text() == f"{ours.sum() - its.sum():+}"
    cell(page, "account", "product").click()
    assert listed(page) == numbers(ours != its)
    page.get_by_role("button", name="Remove the filter").click()
    assert page.get_by_role("status").inner_text() == "1 to 10 of 120 items"


def test_items_filter_search_and_sort(page, show):
    show(tickets())
    page.locator("[data-figure=slices-class]").get_by_role("button", name="delivery").click()
    assert listed(page) == numbers(GOLD == "delivery")
    page.locator("[name=group]").select_option(label="only chars (37)")
    assert listed(page) == numbers((GOLD == "delivery") & (GOLD == CHARS) & (GOLD != WORDS))
    page.locator("[name=group]").select_option(index=0)
    page.locator("[name=slice]").select_option("")
    page.get_by_label("Search").fill("PARCEL")
    assert listed(page) == numbers(["parcel" in text.lower() for text in TEXTS])
    page.get_by_label("Search").fill("no such words")
    assert page.get_by_role("status").inner_text() == "No items"
    page.get_by_label("Search").fill("")
    page.locator("[name=sort]").select_option(label="words furthest ahead of chars")
    ahead = numbers((GOLD == WORDS) & (GOLD != CHARS))
    assert listed(page)[: len(ahead)] == ahead


def test_the_keyboard_reaches_a_cells_items(page, show):
    show(tickets())
    page.get_by_label("Hide the diagonal").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert listed(page) == numbers((GOLD == "billing") & (CHARS == "billing"))


def test_it_fits_a_phone_follows_dark_mode_and_prints_what_is_folded(page, show):
    show(tickets())
    folded = page.locator("[data-figure=slices-length]").locator("..")
    folded.evaluate("fold => fold.open = false")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    closed = folded.bounding_box()["height"]
    page.emulate_media(media="print")
    assert page.evaluate(background) == light and folded.bounding_box()["height"] > 3 * closed
    assert not page.get_by_label("Search").is_visible()
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_words_are_marked_in_any_script(page, show):
    gold = ["🙂🙂 the cat sat", "我们今天去学校", "ذهب الولد إلى المدرسة"]
    old = ["🙂🙂 the dog sat", "我们明天去学校", "ذهب الرجل إلى المدرسة"]
    new = ["🙂🙂 a dog sat", "我们明天去公园", "ذهب الولد إلى المدرسة"]
    show(nofluke.compare(gold, {"old": old, "new": new}, metrics=["chrf"], analysis=True))
    items = page.locator("#browser li")
    assert items.locator("mark").all_inner_texts() == ["dog", "a dog", "明", "明", "公园", "الرجل"]
    assert items.nth(1).locator("dd").first.get_attribute("lang") == "zh"
    assert items.nth(2).locator("dd").first.evaluate("e => getComputedStyle(e).direction") == "rtl"
    page.locator("[name=diff]").select_option(label="Where the systems differ")
    assert items.locator("mark").all_inner_texts() == ["the", "a", "学校", "公园", "الرجل", "الولد"]


def test_spans_are_highlighted_by_code_point(page, show, write):
    def tagged(name, tags):
        words = ["🙂", "New", "York", "beat", "Oslo"]
        return write(name, [f"{word} {tag}" for word, tag in zip(words, tags.split(), strict=True)])

    gold = tagged("gold.conll", "O B-LOC I-LOC O B-LOC")
    show(nofluke.errors(gold, {"s": tagged("s.conll", "O B-LOC I-LOC B-PER O")}))
    marks = page.locator("#browser li dl > div").nth(1).locator("mark")
    assert marks.evaluate_all("all => all.map(m => [m.firstChild.data, m.className])") == [
        ["New York", "right"],
        ["beat", "wrong"],
        ["Oslo", "missed"],
    ]


def test_markup_in_the_data_stays_text(page, show):
    labels = ["</script><script>console.error('ran')</script>", "<img src=x>", '<!--"&amp;']
    gold = labels * 20
    systems = {labels[1]: gold[1:] + gold[:1], labels[2]: gold}
    show(nofluke.errors(gold, systems, source=gold, by={labels[0]: gold}))
    assert set(page.locator("#confusions tbody th").all_text_contents()) == set(labels)
    assert page.locator("#browser .source").first.inner_text() == labels[0]
    page.locator("#confusions .filled").first.click()
    assert len(listed(page)) == 20 and not page.locator("img").count()


def test_200_classes_and_100_000_items_fit_in_10_mb(page, show):
    rng = np.random.default_rng(0)
    gold, noise = rng.integers(200, size=(2, 100_000))
    output = np.where(rng.random(len(gold)) < 0.7, gold, noise)
    result = nofluke.errors(gold, {"model": output})
    show(result)
    assert f"{len(result.analysis.items):,} of 100,000" in page.locator("#browser").inner_text()
    assert page.locator("#confusions tbody tr").count() == 20
    page.locator("[name=size]").select_option(label="All")
    confused = {(a, b) for a, b in zip(gold.tolist(), output.tolist(), strict=True) if a != b}
    assert page.locator("#confusions .filled").count() == len(confused)

    # A stored result may hold more items than a page can.
    first = replace(result.analysis.items[0], text="<語> " * 30)
    items = tuple(replace(first, item=number) for number in range(1, 100_001))
    assert show(replace(result, analysis=replace(result.analysis, items=items))) < 10_000_000
    assert "of 100,000 items are shown" in page.locator("#browser .note").inner_text()
    page.get_by_label("Search").fill("語")
    assert page.locator("#browser li").count() == 10
