"""The labelling screen in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import FAMILIES, Card, Person, answers, better, fill, load, quality, until

HOSTILE = (
    "<script>window.hit = 1</script><img src=/trap onerror='window.hit = 1'> ![x](/trap) "
    "[click](javascript:window.hit=1) :red[kept] <svg onload='window.hit = 1'>"
)


def shown_texts(study, labels):
    texts = study.responses().set_index(["prompt_id", "model"])["response"]
    return [
        (texts[row.prompt_id, row.model_a], texts[row.prompt_id, row.model_b])
        for row in labels.itertuples()
    ]


def assert_each_is_on_its_pair(study, seen):
    """Every label was stored once, and names the better answer of the pair that was on screen."""
    history = study.results().history
    texts = shown_texts(study, history)
    assert sorted(tuple(sorted(pair)) for pair in texts) == sorted(seen)
    assert history["winner"].tolist() == [better(*pair) for pair in texts]


def test_three_browsers_that_pick_the_same_content_agree_and_learn_no_name(study, serve, visit):
    server = serve(fill(study, 4))
    traffic, requests = [], []

    def watch(page):
        page.on("request", lambda request: requests.append(request.url))
        page.on("requestfinished", lambda request: traffic.append(request.response()))
        page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: traffic.append(frame)))

    cards = [
        Card(visit(server.invite(f"zqperson{n}"), watch if n == 0 else None)) for n in range(3)
    ]
    for _ in range(12):
        for card in reversed(cards):
            texts = card.read()
            card.press("n", *"zqnote", "Enter", better(*texts), "4")
    for card in cards:
        expect(card.page.get_by_text("All done")).to_be_visible()
        expect(card.page.get_by_text("12 done", exact=True)).to_be_visible()

    estimates = (
        study.results()
        .agreement()
        .estimates.query("slice == 'all'")
        .set_index("measure")["estimate"]
    )
    assert estimates["alpha"] == estimates["alpha_symmetric"] == 1
    best = study.responses().set_index(["prompt_id", "model"])["response"].map(quality)
    for table in (study.consensus(), study.labels()):
        for row in table.itertuples():
            assert row.winner_model == best[row.prompt_id][[row.model_a, row.model_b]].idxmax()
    assert set(study.labels()["winner"]) == {"a", "b"}

    bodies = [
        item if isinstance(item, bytes) else item.body()
        for item in traffic
        if isinstance(item, bytes) or (item.ok and "/static/" not in item.url)
    ]
    received = b"".join(bodies) + cards[0].page.content().encode()
    assert b"quality" in received
    assert b"zqperson0" in received  # so websocket frames are among what is searched
    assert (
        set(
            re.findall(rb"\w*zq(?:id|tag|alpha|beta|gamma|one|two|three|note|person[12])", received)
        )
        == set()
    )
    assert all(url.startswith((server.url, "blob:", "data:")) for url in requests)
    assert "/join/" not in server.log.read_text().replace(server.lead_link, "")


def test_reloads_tabs_a_held_key_and_a_kill_lose_double_and_misplace_nothing(study, serve, visit):
    server = serve(fill(study, 10, labels_per_pair=1))
    card = Card(visit(server.invite("p")))
    page, seen = card.page, []

    for _ in range(2):  # a reload straight after the key, with the label perhaps not yet sent
        seen.append(card.label())
        page.reload()

    texts = card.read()
    for key in [better(*texts), "4"] * 15:  # both keys held down, across the change of pair
        page.keyboard.down(key)
        page.wait_for_timeout(25)
    for key in (better(*texts), "4"):
        page.keyboard.up(key)
    seen.append(tuple(sorted(texts)))

    card.read()
    page.evaluate(  # a double press, sent from the page so that a slow machine cannot space it out
        """choice => [choice, "4", choice, "4"].forEach(
            key => dispatchEvent(new KeyboardEvent("keydown", { key })))""",
        better(*(texts := card.read())),
    )
    seen.append(tuple(sorted(texts)))

    other = page.context.new_page()
    other.goto(server.url)
    tabs = [card, Card(other, begin=False)]
    for turn in range(4):
        expect(tabs[turn % 2].page.locator(".count")).to_contain_text(f"{len(seen)} done")
        seen.append(tabs[turn % 2].label())
    other.close()

    card.saved()
    page.evaluate(
        """new MutationObserver(() => (window.modals = true))
            .observe(document.getElementById("root"), { attributeFilter: ["inert"] })"""
    )
    server.kill()
    seen += [card.label() for _ in range(2)]
    expect(page.get_by_text("2 not saved yet")).to_be_visible()
    page.wait_for_function("window.modals")  # Streamlit has put up its own notice
    texts = card.read()
    page.get_by_role("button", name=f"{better(*texts).upper()} is better").click()
    page.get_by_role("button", name="Note").click()
    card.press(*"offline", "Enter")
    page.get_by_role("button", name="Certain").click()
    seen += [tuple(sorted(texts)), card.label()]
    server.start()
    card.saved()
    seen += [card.label() for _ in range(2)]

    card.saved()
    server.kill()
    seen.append(card.label())
    context = page.context
    page.close()  # with a label unsent
    server.start()
    page = context.new_page()
    page.goto(server.url)
    expect(page.locator(".count")).to_contain_text(f"{len(seen)} done")
    assert_each_is_on_its_pair(study, seen)
    assert study.labels()["note"].dropna().tolist() == ["offline"]


def test_hostile_text_does_nothing_and_fetches_nothing(study, serve, visit):
    rows = answers(1).assign(prompt=HOSTILE, topic=HOSTILE, prompt_id=HOSTILE)
    load(study, rows.assign(response=rows["response"] + HOSTILE, model=rows["model"] + HOSTILE))
    study.configure(instructions=HOSTILE)
    study.sample(3, by=["topic"], labels_per_pair=2)
    Person(study, HOSTILE).work(2, note=HOSTILE)
    Person(study, HOSTILE).work(1, "flag", note=HOSTILE)
    server, requests = serve(study), []

    def watch(page):
        page.on("request", lambda request: requests.append(request.url))

    def harmless(page):
        expect(page.get_by_text(":red[kept]").locator("visible=true").first).to_be_visible()
        assert page.evaluate("window.hit") is None
        assert not page.locator("img[src*=trap], a[href^=javascript], svg[onload]").count()

    card = Card(visit(server.invite(HOSTILE + "2"), watch))
    harmless(card.page)
    card.label("a")
    lead = visit(server.lead_link, watch)
    for name in ("Overview", "Annotators", "Pairs", "Set-up"):
        lead.get_by_role("link", name=name, exact=True).click()
        lead.get_by_role("heading", name=name, exact=True).wait_for()
        harmless(lead)
    lead.get_by_text("2 · Families").click()
    lead.get_by_text("Save the families").wait_for()
    harmless(lead)
    lead.get_by_role("link", name="Adjudicate").click()
    adjudicating = Card(lead)
    adjudicating.label("a")
    expect(lead.locator(".reveal")).to_contain_text(HOSTILE)
    harmless(lead)
    assert not [url for url in requests if "trap" in url]


@pytest.fixture
def card(study, serve, visit):
    return Card(visit(serve(fill(study)).invite("p")))


def test_going_back_changing_skipping_and_flagging(study, card):
    page = card.page
    first = card.label("a", "2")
    card.label("b", "3")
    current = card.read()
    page.reload()
    assert card.read() == current
    card.press("ArrowLeft", "ArrowLeft")
    assert tuple(sorted(card.read())) == first
    expect(page.get_by_role("button", name="A is better")).to_have_attribute("aria-pressed", "true")
    card.press("n", *"a tie: 1", "Enter", "t", "5")
    assert card.read() == current
    card.press("s", "2")
    card.read()
    card.press("f")
    page.get_by_label("Another reason").fill("Both are cut off")
    card.press("Enter")
    expect(page.locator(".count")).to_have_text("4 done · 14 left")
    card.saved()
    assert study.labels()[["winner", "confidence"]].to_numpy().tolist() == [["b", 3], ["tie", 5]]
    assert study.labels()["note"].iloc[1] == "a tie: 1"
    assert study.results().passes[["flagged", "reason"]].to_numpy().tolist() == [
        [True, "Both are cut off"],
        [False, "I can't read the language"],
    ]


def test_time_with_the_tab_hidden_is_not_counted(study, serve, visit):
    page = visit(serve(fill(study)).invite("p"), lambda page: page.clock.install())
    card = Card(page)
    card.read()
    for hidden, minutes in ((True, 5), (False, 2)):
        page.evaluate(
            """value => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )
        card.saved()
        page.clock.fast_forward(minutes * 60_000)
    card.label()
    assert 120 < until(lambda: study.labels()["seconds"].tolist())[0] < 300


def test_on_a_phone_long_answers_leave_the_controls_in_reach(study, serve, visit):
    long = "A long **answer** with $x^2$.\n\n" * 150 + "x" * 300
    load(study, answers(1, list(FAMILIES)[:2]).assign(response=[f"{long} up", f"{long} down"]))
    study.sample(1)
    page = visit(serve(study).invite("p"), viewport={"width": 360, "height": 640}, has_touch=True)
    page.get_by_role("button", name="Continue").tap()
    Card(page, begin=False).read()
    assert page.locator(".card main").evaluate("main => main.scrollWidth <= main.clientWidth")
    expect(page.locator(".answer math")).to_have_count(300)
    page.get_by_role("button", name="Differences").tap()
    marked = page.evaluate("[...CSS.highlights.get('difference')].map(String)")
    assert sorted(marked) == ["down", "up"]
    page.get_by_role("button", name="Raw text").tap()
    expect(page.locator(".answer.a")).to_contain_text("**answer** with $x^2$")
    page.locator(".card main").evaluate("main => main.scrollTo(0, 5000)")
    for name in ("Tie", "Certain"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name=name).tap()
    expect(page.get_by_text("All done")).to_be_visible()


def test_the_practice_round_explains_each_pair(study, serve, visit):
    first, second, _ = FAMILIES
    practice = {"prompt_id": "zqid0", "model_a": first, "model_b": second, "expected": "b"}
    load(study, answers(2), [practice | {"purpose": "practice", "explanation": "Its number."}])
    study.sample(2)
    card = Card(visit(serve(study).invite("p")))
    expect(card.page.get_by_text("Practice round")).to_be_visible()
    card.label()
    expect(card.page.locator(".reveal")).to_contain_text(re.compile(r"Right\..*Its number\."))
    card.press("Enter")
    card.label()
    expect(card.page.locator(".count")).to_have_text("1 done · 1 left")
