"""Mistakes mended in the browser."""

from playwright.sync_api import expect

from tests.support import Person, drawn, fill


def test_a_draw_is_undone_once_and_a_person_renamed(study, serve, visit):
    Person(fill(study), "Jhon").work(2)
    lead = visit(serve(study).lead_link, viewport={"width": 1366, "height": 768})

    def choose(label, option):
        drawn(lead)
        lead.get_by_role("combobox", name=label).click()
        lead.get_by_role("option", name=option).click()

    lead.get_by_role("link", name="Undo", exact=True).click()
    choose("Action", "sample")
    expect(lead.get_by_text("Would undo sample 2")).to_be_visible()
    drawn(lead)
    assert study.status().counts["labels_wanted"] > 0
    lead.get_by_role("button", name="Undo it").dblclick()
    expect(lead.get_by_text("Undid sample 2")).to_be_visible()
    assert study.status().counts["labels_wanted"] == 0

    lead.get_by_text("Annotator", exact=True).click()
    choose("Present name", "Jhon")
    drawn(lead)
    lead.get_by_label("New name").fill("John")
    lead.keyboard.press("Enter")
    lead.get_by_role("button", name="Rename it").click()
    expect(lead.get_by_text("Renamed the annotator Jhon to John.")).to_be_visible()
    assert study.labels()["annotator"].tolist() == ["John", "John"]
    assert study.undo()["kind"].tolist() == ["rename", "undo", "import"]
