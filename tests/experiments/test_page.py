import csv
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammarkit.experiments.fit_report import fit_report
from grammarkit.experiments.page import Page, label, panels
from grammarkit.experiments.tables import Cell, Table

ODD = r"<script>$\frac{$ & 価格"


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        self.texts.append(text.strip())


@pytest.mark.filterwarnings("error")
def test_names_stay_text_everywhere_on_a_page():
    page = Page(ODD, ODD)
    page.heading(ODD)
    page.text(ODD)
    page.points([ODD])
    page.code(ODD, diff=True)
    page.table("t", Table([ODD], [[Cell(ODD)]], pd.DataFrame(), groups=[ODD]), ODD)
    page.figure("f", ODD, lambda figure: panels(figure, [ODD])[0].set_xlabel(label("bell\x07")))
    parsed = Parsed(page.html())
    assert "script" not in parsed.tags
    assert parsed.texts.count(ODD) == 14
    assert all(link.startswith("#") for link in parsed.links)
    assert {ODD, r"bell\x07"} <= set(ElementTree.fromstring(page.files["figures/f.svg"]).itertext())


texts = st.text(st.sampled_from('=+-@\t\r\n ,;"a\\{}$&%#_^~[*<'), min_size=1)


@given(texts)
def test_no_csv_cell_is_a_formula(text):
    written = Table.of(pd.DataFrame({text: [text, -1.5]})).csv()
    (header,), (cell,), (number,) = csv.reader(io.StringIO(written, newline=""))
    assert header == cell
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert number == "-1.5"


@given(texts)
def test_no_latex_cell_is_a_command(text):
    lines = Table.of(pd.DataFrame({"name": [text]})).latex().splitlines()
    escapes = r"\\[&%$#_{}]|\{[\[\]*]\}|\\text(backslash|asciitilde|asciicircum|less)\{\}"
    assert not set(re.sub(escapes, "", lines[4].removesuffix(r" \\"))) & set("\\{}$&%#_^~[*<")


def test_significance_is_marked_in_text_and_latex():
    table = Table(
        ["set", "b"], [[Cell("x"), Cell("1", "0.5", "better")]], pd.DataFrame(), ["", "g"]
    )
    assert str(table) == "     g\nset  b\nx    1 (0.5) +"
    assert r"x & \textbf{1 (0.5)}$^+$ \\" in table.latex()


def test_a_fit_report_tells_of_rows_with_no_prediction():
    front = pd.DataFrame({"size": [1, 3], "RMSE": [2.0, 1.0], "formula": ["a", "1/a"]})
    html = fit_report(
        target=ODD, formula="1/a", facts=[], front=front, rows="held-out rows", ranks=None,
        actual=[1, 2, 3], predicted=[1, np.inf, 2],
    )  # fmt: skip
    assert "no finite value on 1 of them" in html
    assert html.count("<svg") == 2
    assert "script" not in Parsed(html).tags
