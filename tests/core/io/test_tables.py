import gzip
import re
from decimal import Decimal
from fractions import Fraction

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from exactgam import InputError, load
from exactgam.engines.estimator.data.table import table_of
from exactgam.io import tables

NAMES = ["dose", "région", "y"]
PLAIN = "dose,région,y\n0.1,north,12.25\n1.25,Évora,-3\n2,north,1.125\n"
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
EXPECTED = {
    "dose": (Fraction(1, 10), Fraction(5, 4), 2),
    "région": ("north", "Évora", "north"),
    "y": (Fraction(49, 4), -3, Fraction(9, 8)),
}
ROWS = [NAMES, [0.1, "north", 12.25], [1.25, "Évora", -3], [2, "north", 1.125]]


def problem(path, **keys):
    terms = [{"basis": "linear", "x": "dose"}, {"basis": "factor", "x": "région"}]
    return load({"data": str(path), "response": "y", "terms": terms}, **keys)


def for_a_fit(path, names=NAMES, factors=()):
    return table_of(tables.read(path, names), factors=factors)


def assert_reads_right(path):
    assert problem(path).data == EXPECTED
    table = for_a_fit(path)
    assert table.numeric("dose").tolist() == [0.1, 1.25, 2]
    assert table.numeric("y").tolist() == [12.25, -3, 1.125]
    assert table.levels("région") == ("north", "Évora")
    assert table.matches("région", "Évora").tolist() == [False, True, False]


def written(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("é", "e\u0301").replace("-", "−"),
        PLAIN.replace("12.25", "1.225E+1"),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("\n", "\n\n  \n,,\n"),
        "Trial 3,,\n,,\n" + PLAIN,
        "# Exported today\n# by me, twice\n" + PLAIN,
        re.sub("[^,\n]+", r'"\g<0>"', PLAIN),
        PLAIN.replace(",", ";"),
        EUROPEAN,
        EUROPEAN.encode("cp1252"),
        "sep=;\n" + EUROPEAN,
        PLAIN.replace(",", "   "),
        '"dose" "région" "y"\n"1" 0.1 "north" 12.25\n"2" 1.25 "Évora" -3\n"3" 2 "north" 1.125\n',
        "Trial 3, final, checked\n\n" + EUROPEAN,
    ],
)
def test_text_reads_the_same_however_it_was_saved(content, tmp_path):
    assert_reads_right(written(tmp_path, content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("1.25", "NA"), "column 'dose', row 2: the value is missing"),
        (PLAIN.replace("1.25", ""), "column 'dose', row 2: the value is missing"),
        (PLAIN.replace("Évora", "NaN"), "column 'région', row 2: the value is missing"),
        (PLAIN.replace("0.1", "O.1"), "column 'dose', row 1: 'O.1' is not a finite number"),
        (PLAIN.replace("-3", "inf"), "column 'y', row 2: 'inf' is not a finite number"),
        (PLAIN.replace("-3", "1e999999999"), "column 'y', row 2: the exponent"),
        (PLAIN.replace("-3", '"1,234"'), "the comma in '1,234' may mark thousands or decimals"),
        (EUROPEAN.replace("-3", "1.234"), "the point in '1.234' may mark thousands or decimals"),
        ("dose;région;y\n1;a;1,234\n2;b;2,500\n", "the comma in '1,234' may mark thousands"),
        ("dose;région;y\n1;a;1,234.5\n2;b;2,500.5\n", "'1,234.5' is not a finite number"),
        (PLAIN.replace("12.25", "12,25"), "does not fit the header"),
        (PLAIN.replace(",-3", ""), "'1.25,Évora' does not fit the header"),
        ('dose,y,région\n1,2,"a\n3,4,b\n', "is not closed"),
        (PLAIN.replace("dose", "Dose"), "did you mean 'Dose'?"),
        ("y,dose,région,y\n1,2,a,3\n", "two columns are named 'y'"),
        ("dose,région,y", "no rows"),
        ("dose,région,y\n,,\n", "no rows"),
        ("dose;région;y\n800;a;2\n1.200;b;3\n", "the point in '1.200' may mark thousands"),
        ("dose\trégion\ty\n800\ta\t2\n1.200\tb\t3\n", "the point in '1.200' may mark"),
        ('dose,région,y,z\n"1,200",a,2,"1,2"\n', "the comma in '1,200' may mark thousands"),
        ("dose,région,y\n2020/01,a,1\n2020/12,b,2\n", "'2020/01' may be a fraction, a date"),
        ("dose,région,y\n2020/11,a,1\n2020/12,b,2\n", "'2020/11' may be a fraction, a date"),
        ("dose,région,y\n12%,a,1\n15%,b,2\n", "row 1: '12%' is not a finite number"),
        ("dose,région,y\n2024-01-31,a,1\n3,b,2\n", "row 2: '3' is not a date"),
        ("dose,région,y\n2024-02-30,a,1\n", "'2024-02-30' is not a date"),
        ("id,dose,région,y\na,1,a,2\nb,2,b,3\nTotal,3,,5\n", "row 3, 'Total, 3, , 5', sums up"),
        (PLAIN.replace("Évora", "NA"), "'NA' is a label that must be spelt otherwise"),
        ("id,dose,région,y\nSum:,3,a,5\na,1,a,2\nb,2,b,3\n", "row 1, 'Sum:, 3, a, 5', sums up"),
        ('"dose","région","y"\n"1","2","9",\n"2","3","1",\n', "does not fit the header"),
        ("", "empty"),
        (b"PK\x03\x04\0\0", "not a text table"),
    ],
)
def test_a_fault_is_named_by_both_paths(content, message, tmp_path):
    path = written(tmp_path, content)
    with pytest.raises(InputError, match=re.escape(message)):
        problem(path)
    with pytest.raises(InputError, match=re.escape(message)):
        for_a_fit(path)


def test_a_decimal_never_passes_through_a_double(tmp_path):
    path = written(tmp_path, PLAIN.replace("0.1", "0.1000000000000000000000001"))
    assert problem(path).data["dose"][0] == Fraction(10**24 + 1, 10**25)


def test_only_a_large_table_is_rounded_and_only_when_asked(tmp_path, monkeypatch):
    path = written(tmp_path, PLAIN)
    assert problem(path, doubles=True).data == EXPECTED
    monkeypatch.setattr(tables, "MAX_EXACT_TABLE_ROWS", 2)
    assert problem(path).data == EXPECTED
    assert problem(path, doubles=True).data["dose"].tolist() == [0.1, 1.25, 2]


def test_declared_factors_truth_values_and_unused_columns(tmp_path):
    path = written(tmp_path, "id,ill,note\n10,TRUE,\n9,FALSE,NA\n9.0,TRUE,x\n")
    table = for_a_fit(path, ["id", "ill"], ["id"])
    assert table.levels("id") == ("9", "9.0", "10")
    assert table.numeric("ill").tolist() == [1, 0, 1]


def test_a_compressed_file_is_read(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(PLAIN.encode()))
    assert_reads_right(tmp_path / "t.csv.gz")


def test_a_fraction_is_a_number_only_in_a_problem(tmp_path):
    path = written(tmp_path, PLAIN.replace("0.1", "1/10"))
    assert problem(path).data == EXPECTED
    with pytest.raises(InputError, match="'1/10' may be a fraction, a date or a label"):
        for_a_fit(path)


@pytest.mark.parametrize(
    ("content", "row"), [('x\n3\n\n9\n""\n12\n', 2), ('x\n3\n""\n', 2), ("x,z\n1,2\n,\n3,4\n", 2)]
)
def test_an_empty_row_to_predict_is_missing(content, row, tmp_path):
    with pytest.raises(InputError, match=f"row {row}: the value is missing"):
        table_of(tables.read(written(tmp_path, content), ["x"], every_row=True))


def test_a_single_column_may_have_decimal_commas_and_blank_lines_at_its_end(tmp_path):
    path = written(tmp_path, "x\n1,5\n2,25\n\n\n")
    assert for_a_fit(path, ["x"]).numeric("x").tolist() == [1.5, 2.25]


def test_a_workbook_gives_the_decimals_that_were_typed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Trial")
    for row in [["A title"], [], *ROWS[:2], [], *ROWS[2:]]:
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    assert_reads_right(tmp_path / "t.xlsx")
    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=r"choose one, as in t\.xlsx#Trial"):
        problem(tmp_path / "t.xlsx")
    assert_reads_right(tmp_path / "t.xlsx#Trial")


def test_parquet_keeps_decimals_and_doubles_as_they_are(tmp_path):
    columns = {
        " dose": [Decimal("0.10"), Decimal("1.25"), Decimal("2.00")],
        "région": pa.array(EXPECTED["région"]).dictionary_encode(),
        "y": ["12.25", "-3", "1.125"],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert_reads_right(tmp_path / "t.parquet")
    pq.write_table(pa.table(columns | {"y": [0.1, 1, 2]}), tmp_path / "t.parquet")
    assert problem(tmp_path / "t.parquet").data["y"].tolist() == [0.1, 1, 2]
    for column in ([1, None, 2], [1.0, float("nan"), 2.0], ["a", None, "b"]):
        pq.write_table(pa.table({"y": column}), tmp_path / "t.parquet")
        with pytest.raises(InputError, match="column 'y', row 2: the value is missing"):
            for_a_fit(tmp_path / "t.parquet", ["y"])


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_damaged_file_is_bad_input(name, tmp_path):
    (tmp_path / name).write_text(PLAIN)
    with pytest.raises(InputError, match=name):
        problem(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "column", "rows", "first"),
    [
        ("Wage.csv", "wage", 3000, 75.0431540173515),
        ("SAheart.csv", "ldl", 462, 5.73),
        ("mcycle.csv", "times", 133, 2.4),
        ("bone.txt", "spnbmd", 485, 0.01808067),
    ],
)
def test_real_tables(name, column, rows, first, shared):
    values = for_a_fit(shared(f"data/{name}"), [column]).numeric(column)
    assert (len(values), values[0]) == (rows, first)


@pytest.mark.parametrize("twin", ["North", "north.", "ｎｏｒｔｈ", "\u200bnorth"])
def test_levels_that_look_alike_are_refused(tmp_path, twin):
    path = written(tmp_path, PLAIN.replace("2,north", f"2,{twin}"))
    with pytest.raises(InputError, match=r"'région' has both .* spell them alike"):
        problem(path)
