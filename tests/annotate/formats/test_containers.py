import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.formats import limits, reading
from annotate.model.errors import PairjuryError
from tests.support import read_table

EXAMPLES = Path(__file__).parents[3] / "data" / "examples"
HEADER = "prompt_id,model_a,model_b,winner,annotator"


def grid(name):
    with (EXAMPLES / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_lines(rows):
    return "".join(json.dumps(row) + "\r\n\r\n" for row in objects(rows)).encode()


def commas(rows):
    return [[c.replace(".", ",") if c.replace(".", "").isdigit() else c for c in r] for r in rows]


def merged(rows):
    """As pandas saves an index: equal cells above one another become one."""
    file = io.BytesIO()
    pd.DataFrame(objects(rows)).set_index(rows[0][:2]).to_excel(file, engine="openpyxl")
    return file.getvalue()


SAVED = {
    "mark.csv": lambda r: as_csv(r, "utf-8-sig"),
    "unicode.txt": lambda r: as_csv(r, "utf-16", delimiter="\t"),
    "german.csv": lambda r: b"sep=;\r\n" + as_csv(commas(r), delimiter=";"),
    "title.csv": lambda r: as_csv([["Round 1, March"], ["Annotator", "all"], [], *r]),
    "gaps.csv": lambda r: as_csv([x for row in r for x in (["", *row, "", ""], [""] * 3)]),
    "headers.csv": lambda r: as_csv([[f" {c.replace('_', ' ').title()} " for c in r[0]], *r[1:]]),
    "camel.tsv": lambda r: as_csv([[c.replace("_", "") for c in r[0]], *r[1:]], delimiter="\t"),
    "joined.csv": lambda r: as_csv([*r[:3], r[0], *r[3:]]),
    "packed.csv.gz": lambda r: gzip.compress(as_csv(r)),
    "lines.jsonl": as_lines,
    "lines.json": as_lines,
    "lines.jsonl.gz": lambda r: gzip.compress(as_lines(r)),
    "list.json": lambda r: json.dumps(objects(r), indent=1).encode("utf-16"),
    "lists.json": lambda r: json.dumps(pd.DataFrame(objects(r)).to_dict("list")).encode(),
    "index.json": lambda r: pd.DataFrame(objects(r)).to_json(orient="index").encode(),
    "split.json": lambda r: pd.DataFrame(objects(r)).to_json(orient="split").encode(),
    "delta.parquet": lambda r: pd.DataFrame(objects(r)).to_parquet(
        use_dictionary=False, column_encoding="DELTA_LENGTH_BYTE_ARRAY"
    ),
    "merged.xlsx": merged,
    "wrapped.json": lambda r: json.dumps({"v": 1, "data": objects(r)}).encode(),
    "pandas.json": lambda r: pd.DataFrame(objects(r)).to_json().encode(),
    "table.parquet": lambda r: pd.DataFrame(objects(r)).to_parquet(),
    "table.parquet.gz": lambda r: gzip.compress(pd.DataFrame(objects(r)).to_parquet()),
    "book.xlsx": lambda r: as_xlsx(about=[["Notes"], ["None"]], rows=[["Title"], [], *r]),
}


@pytest.mark.parametrize("table", ["labels", "judgments", "responses"])
def test_a_file_saved_differently_gives_the_same_table(table):
    clean = read_table("clean.csv", as_csv(grid(table)))
    assert (clean.kind, len(clean.rows)) == (table, 8)
    for name, save in SAVED.items():
        found = read_table(name, save(grid(table)))
        assert found.rows.reset_index(drop=True).equals(clean.rows.reset_index(drop=True)), name
        assert found.sha256 == clean.sha256, name


def answers(texts):
    return [["prompt", "model", "response"], *(["Q", f"m{n}", t] for n, t in enumerate(texts))]


@pytest.mark.parametrize("name", ["mark.csv", "unicode.txt", "lines.jsonl", "table.parquet"])
def test_answers_stay_exact(name):
    texts = ["NA", "null", "007", "true", "", "  lead", "1.50", "'=1", 'a\r\n"b"\n\u2028', "\0x"]
    texts.append("long line\n" * 20_000)
    assert read_table(name, SAVED[name](answers(texts))).rows["response"].tolist() == texts


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_utf8_is_never_taken_for_a_code_page(texts):
    assert read_table("a.csv", as_csv(answers(texts))).rows["response"].tolist() == texts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "José"),
        ("gbk", "你好。今天天气很好。我们去公园吧"),
        ("cp932", "こんにちは、今日はいい天気ですね"),
        ("cp1252", "Café “très” bien, Müller"),
        ("cp1252", "It costs 5 €"),
        ("cp1251", "Хорошо, спасибо большое, как ваши дела"),
    ],
)
def test_windows_code_pages(encoding, text):
    table = read_table("a.csv", as_csv(answers([text]), encoding))
    assert table.rows["response"].tolist() == [text]
    assert encoding in table.notes[0]


def test_another_code_page_can_be_named():
    file = io.BytesIO(as_csv(answers(["Zażółć gęślą"]), "cp1250"))
    [table] = reading.read_sheets("a.csv", file, None, "cp1250")
    assert table.rows["response"].tolist() == ["Zażółć gęślą"]


def test_json_numbers_and_booleans_are_answers_as_written():
    lines = [f'{{"prompt":"Q","model":"m{v}","response":{v}}}' for v in ("1.50", "true", "7")]
    found = read_table("a.jsonl", "\n".join(lines).encode())
    assert found.rows["response"].tolist() == ["1.50", "true", "7"]


def test_each_sheet_is_a_table_and_others_are_counted():
    book = as_xlsx(votes=grid("labels"), notes=[["x", "y"], [1, 2]], texts=grid("responses"))
    found = reading.read_sheets("b.xlsx", io.BytesIO(book))
    assert [table.kind for table in found] == ["labels", "responses"]
    assert "sheet notes" in found[0].notes[0]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "", "no rows"),
        ("a.jsonl", '# answers\n{"a":1,"b":2}', "line 1, column 1 is not valid JSON"),
        ("a.csv", f'{HEADER}\n1,x,y,a,"one\ntwo"\n2,x,y,c,p\n3,x,y,d,p', "line 4 .* line 5"),
        ("a.csv", f"{HEADER}\n1,x,y,a,p,q\n2,x,y,a,p,q", "line 2, line 3: there are more cells"),
        ("a.csv", f'{HEADER}\n1,x,y,a,"p\n2,x,y,a,q', "line 2: a quoted cell"),
        ("a.csv", f"{HEADER},winner\n1,x,y,a,p,b", "two columns called winner"),
        ("a.csv", "prompt,model,response\nQ,m", "line 2 .* no response"),
        ("a.jsonl", '{"a":1}\n{"a"\n[1]', "line 2, column .* line 3 must be an object"),
        ("a.jsonl", '{"a":1}\n{"a":["\\ud83d"]}', "line 2: the cell under 'a' holds half"),
        (
            "a.jsonl",
            '{"a":' + "[" * 60 + "]" * 60 + "}",
            "line 1: the cell under 'a' is nested more than 50",
        ),
        ("a.json", "[" * 100_000, "nested more than 50"),
        ("a.csv", f"prompt,model,response\nQ,m,{'x' * 1_000_001}", "line 2: .* 1,000,000 char"),
        ("a.parquet", "PAR1 and no more", "damaged"),
        ("a.xlsx", "PK\x03\x04 and no more", "no readable .xlsx"),
        ("a.csv.gz", gzip.compress(b"x" * 999)[:-9], "cut short"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(name, content, said):
    with pytest.raises(PairjuryError, match=f"^{name}: .*{said}"):
        read_table(name, content if isinstance(content, bytes) else content.encode())


def test_a_gzip_file_that_understates_its_size_is_measured(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(PairjuryError, match="over the limit"):
        read_table("a.csv.gz", gzip.compress(b"x" * 20_000) + gzip.compress(b"x"))


CAPPED = """
import resource, sys
from pathlib import Path
from annotate.model.errors import PairjuryError
from annotate.formats import reading
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        reading.read_files([path])
    except PairjuryError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    (tmp_path / "stated.gz").write_bytes(gzip.compress(b"x")[:-4] + b"\xff" * 4)
    (tmp_path / "line.csv.gz").write_bytes(gzip.compress(b"x" * (limits.LINE + 1), 1))
    shared = pa.DictionaryArray.from_arrays([0] * 9000, ["x" * 900_000])
    pq.write_table(pa.table({"response": shared}), tmp_path / "shared.parquet", store_schema=False)
    lists = pa.ListArray.from_arrays(range(0, 6 * 10**7, 10**6), pa.nulls(6 * 10**7, pa.int8()))
    pq.write_table(pa.table({"tokens": lists}), tmp_path / "lists.parquet")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "corner.xlsx")
    with zipfile.ZipFile(tmp_path / "shared.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", f"<si><t>{'x' * 900_000}</t></si>")
        archive.writestr("xl/worksheets/sheet1.xml", '<c r="A1" t="s"><v>0</v></c>' * 9000)
    # Arrow's own allocator reserves a gigabyte that it never touches.
    monkeypatch.setenv("ARROW_DEFAULT_MEMORY_POOL", "system")
    said = subprocess.check_output([sys.executable, "-c", CAPPED, tmp_path], text=True)
    assert said.count("over the limit") == 7, said


def edited(content, change):
    book, file = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    change(book)
    book.save(file)
    return file.getvalue()


def test_a_hidden_sheet_is_named_and_left_out():
    now, old = ([HEADER.split(","), [1, "x", "y", winner, "p"]] for winner in "ab")
    content = edited(
        as_xlsx(now=now, old=old), lambda b: setattr(b["old"], "sheet_state", "hidden")
    )
    table = read_table("votes.xlsx", content)
    assert table.rows["winner"].tolist() == ["a"]
    assert "Left out the hidden sheet old." in table.notes


def test_a_vote_that_is_two_rows_high_is_one_vote():
    def heighten(book):
        for column in "ABCD":
            book["votes"].merge_cells(f"{column}2:{column}3")

    rows = [HEADER.split(",")[:4], [1, "x", "y", "a"], [], [2, "x", "y", "b"]]
    assert len(read_table("votes.xlsx", edited(as_xlsx(votes=rows), heighten)).rows) == 2


def test_a_formula_without_its_value_is_no_empty_answer():
    content = as_xlsx(answers=[["prompt", "model", "response"], ["Q", "x", "=1+1"]])
    with pytest.raises(PairjuryError, match="cell C2 holds a formula that was never worked out"):
        read_table("answers.xlsx", content)


def test_parquet_with_raw_bytes_and_nested_categories_in_several_groups():
    kinds = pa.StructArray.from_arrays([pa.array(["x", "y", "z"]).dictionary_encode()], ["kind"])
    cells = {"prompt": list("PQR"), "model": ["m"] * 3, "response": [b"caf\xc3\xa9"] * 3}
    file = io.BytesIO()
    pq.write_table(pa.table(cells | {"hash": [b"\xff"] * 3, "about": kinds}), file, 2)
    table = read_table("answers.parquet", file.getvalue())
    assert table.rows["response"].tolist() == ["café"] * 3
    assert "Left out, as they hold bytes that are no text: hash." in table.notes


@pytest.mark.parametrize("packed", [bz2.compress(b"a"), lzma.compress(b"a")], ids=["bz2", "xz"])
def test_other_packings_are_named(packed):
    with pytest.raises(PairjuryError, match="Unpack it, or use gzip"):
        read_table("votes", packed)
