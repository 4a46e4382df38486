import io
from pathlib import Path

import openpyxl
import pandas as pd

from tests.support import drawn, fill


def test_a_workbook_goes_out_and_comes_back_through_the_pages(study, serve, visit):
    server = serve(fill(study))
    page = visit(server.lead_link)
    drawn(page)
    page.goto(f"{server.url}/export")
    page.get_by_label("Annotator", exact=True).fill("offline <b>")
    page.get_by_role("button", name="Make workbook").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download workbook").click()
    book = openpyxl.load_workbook(io.BytesIO(Path(download.value.path()).read_bytes()))
    book["Pairs"]["E2"], book["Pairs"]["F2"] = "maybe", 3
    book.save(file := io.BytesIO())

    page.goto(f"{server.url}/setup")
    page.get_by_text("1 · Files").click()
    upload = {"name": "back.xlsx", "mimeType": "application/octet-stream"}
    page.locator("input[type=file]").set_input_files(upload | {"buffer": file.getvalue()})
    page.get_by_text("Choice must be").wait_for()
    book["Pairs"]["E2"] = "Tie"
    book.save(file := io.BytesIO())
    page.reload()
    page.get_by_text("1 · Files").click()
    page.locator("input[type=file]").set_input_files(upload | {"buffer": file.getvalue()})
    page.get_by_text("holds workbook, not yet imported: 1 new").wait_for()
    assert study.labels().empty
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("Imported 1 row").wait_for()

    page.goto(f"{server.url}/export")
    page.get_by_text("Number the people").click()
    with page.expect_download() as download:
        page.locator("a[href*='labels.parquet?pseudonymise']").click()
    [label] = pd.read_parquet(download.value.path()).itertuples()
    assert (label.winner, label.annotator[:10]) == ("tie", "annotator-")
