import gzip
import os
import random
import re

import pytest

from cilogic.errors import CilogicError, LimitError
from cilogic.formats import MAX_NETWORK_BYTES, load_network, read_network
from cilogic.formats.scanner import MAX_TOKENS
from tests.formats.samples import BIF, HUGIN, ROWS, SAMPLES, UAI, XDSL, XMLBIF, edited, refusal

FROST = "probability ( Frost ) {\n  table 0.2, 0.8;\n}"
NAMED_SCOPES = "1 0 # Frost\n1 1 # Lane\n3 0 1 2 # Late"
CASES = [
    (BIF, "0.2, 0.8", "1.2, -0.2", "negative-entry", 12, "row of Frost"),
    (BIF, "0.25, 0.75", "0.25, 0.7601", "row-sum", 18, "(Frost=no, Lane=mid)"),
    (BIF, "  (no, mid) 0.25, 0.75;\n", "", "missing-row", 18, "(Frost=no, Lane=mid)"),
    (BIF, "(no, mid)", "(no, left)", "repeated-row", 22, "(no, left)"),
    (BIF, "(no, mid)", "(no, middle)", "unknown-value", 22, "`mid`"),
    (BIF, "(no, mid)", "(no)", "row-label", 22, "2 parents"),
    (BIF, "0.25, 0.75", "0,25, 0,75", "table-size", 22, "point"),
    (BIF, "0.25, 0.75;", "0.25, 0.75", "network-syntax", 23, "`;`"),
    (BIF, "0.25, 0.75", "nan, 0.75", "bad-number", 18, "`nan`"),
    (BIF, "0.25, 0.75", "0.2_5, 0.75", "bad-number", 18, "`0.2_5`"),
    (BIF, "0.25, 0.75", "1/0, 0.75", "bad-number", 18, "zero"),
    (BIF, "0.25, 0.75", "1e-99999999999, 1", "number-too-large", 18, "exponent"),
    (BIF, "0.25, 0.75", "0." + "3" * 30_000 + ", 1", "number-too-large", 18, "characters"),
    (BIF, "0.2, 0.8;", "0.2, 0.8; table 0.5, 0.5;", "repeated-row", 13, "second `table`"),
    (BIF, "(no, mid)", f"table {ROWS}; (no, mid)", "repeated-row", 19, "both"),
    (BIF, "(no, mid)", "property function max; (no, mid)", "unsupported-node", 18, "noisy-max"),
    (BIF, FROST, "", "missing-table", 3, "Frost"),
    (BIF, FROST, FROST + FROST, "repeated-table", 14, "Frost"),
    (BIF, FROST, "probability ( Frost | Late ) { default 0.5, 0.5; }", "cycle", 12, "Frost -> Late"),
    (BIF, FROST, "probability ( Frost | Lane, Lane ) { default 0.5, 0.5; }", "repeated-parent", 12, "Frost"),
    (BIF, "| Frost", "| Frots", "unknown-variable", 18, "`Frost`"),
    (BIF, "variable Lane", "variable Frost", "repeated-variable", 6, "`Frost`"),
    (BIF, "variable Lane", "varible Lane", "network-syntax", 6, "did you mean `variable`"),
    (BIF, "variable Lane", "/* variable Lane", "network-syntax", 6, "never closed"),
    (BIF, "variable Lane", 'variable "La\x1bne"', "bad-name", 6, "\\x1b"),
    (BIF, "left, mid", "left, \ud800", "bad-name", 6, "\\ud800"),
    (BIF, "left, mid", "left, left", "repeated-value", 6, "`left`"),
    (BIF, "[ 3 ]", "[ 4000000000 ]", "value-count", 6, "lists 3"),
    (BIF, "discrete [ 3 ]", "continuous", "unsupported-node", 6, "`Lane` is a continuous"),
    (BIF, "1.0;\n}\n", "1.0;", "network-syntax", 24, "end of the file"),
    (HUGIN, "discrete node", "continuous node", "unsupported-node", 4, "`Lane` is a continuous"),
    (HUGIN, "discrete node", "discrete decision", "unsupported-node", 4, "`Lane` is a decision"),
    (HUGIN, "discrete node", "utility", "unsupported-node", 4, "`Lane` is a utility"),
    (HUGIN, "data = (0.2", "model_data = (Binomial (1, 0.5)); data = (0.2", "unsupported-node", 6, "expression"),
    (HUGIN, "data = (0.2 0.8);", "", "missing-table", 6, "`Frost`"),
    (HUGIN, "(0.2 0.8);", "(0.2 0.8); data = (1 0);", "network-syntax", 6, "twice"),
    (HUGIN, "(0.2 0.8)", "(0 0)", "row-sum", 6, "sums to 0"),
    (HUGIN, "(0.2 0.8)", "(101 -1)", "negative-entry", 6, "row of Frost"),
    (BIF, "0.2, 0.8", "20, 80", "row-sum", 12, "sums to 100"),
    (BIF, "0.2, 0.8", "1.00001, -0.00001", "negative-entry", 12, "row of Frost"),
    (HUGIN, "(0.2 0.8)", "(0.2 0.8", "network-syntax", 6, "brackets"),
    (HUGIN, "(0.2 0.8)", "(0.2 0.7 0.1)", "table-size", 6, "needs 2"),
    (XMLBIF, "nature", "decision", "unsupported-node", 3, "`Frost` is a decision"),
    (XMLBIF, "</TABLE>", "", "network-syntax", 6, "mismatched tag"),
    (XMLBIF, "</TABLE>", "</TABLE><TABLE>1 0</TABLE>", "network-syntax", 6, "has 2"),
    (XMLBIF, "</TABLE>", "</TABLE><ENTRY/>", "network-syntax", 6, "`<entry>`"),
    (XMLBIF, "</BIF>", "<NETWORK/></BIF>", "network-syntax", 9, "one `<network>`"),
    (XMLBIF, "<GIVEN>Lane", "<GIVEN>Line", "unknown-variable", 8, "`Line`"),
    (XMLBIF, "<BIF ", '<!DOCTYPE BIF [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><BIF ', "xml-entity", 2, "`a`"),
    (XMLBIF, "<BIF ", '<!DOCTYPE BIF [<!ENTITY a SYSTEM "other.txt">]><BIF ', "xml-entity", 2, "`a`"),
    (XMLBIF, "commute", "<a>" * 200, "network-too-large", 2, "nested"),
    (XDSL, "</nodes>", '<utility id="Cost"/></nodes>', "unsupported-node", 6, "`Cost` is a utility"),
    (XDSL, "</nodes>", '<equation id="Heat"/></nodes>', "unsupported-node", 6, "`Heat` is a continuous"),
    (XDSL, 'id="Lane"', 'id="Lane" dynamic="plate"', "unsupported-node", 4, "temporal"),
    (XDSL, '<state id="mid"/>', "<state/>", "network-syntax", 4, "no `id`"),
    (XDSL, "GeNIe 4.0", "aGrUM 3.3.1", "ambiguous-order", 5, "Late"),
    (UAI, "BAYES", "MARKOV", "unsupported-network", 1, "Markov"),
    (UAI, "BAYES\n3", "BAYES\n3000000000", "network-too-large", 2, "variables"),
    (UAI, "2 3 2", "2 3000000000 2", "network-too-large", 3, "values"),
    (UAI, "3 0 1 2", "3 0 1 3", "unknown-variable", 7, "count from 0"),
    (UAI, "\n12\n", "\n12000000000\n", "table-size", 13, "needs 12"),
    (UAI, " 0 1\n", " 0\n", "table-size", 13, "has 11"),
    (UAI, ROWS, ROWS + " 0.5", "network-syntax", 14, "end of the file"),
    (UAI, "1 0\n1 1\n3 0 1 2", NAMED_SCOPES, "ambiguous-order", 7, "aGrUM"),
]


@pytest.mark.parametrize("case", CASES, ids=[case[3] for case in CASES])
def test_an_error_names_its_line_and_cause(case):
    text, old, new, code, line, words = case
    error = refusal(edited(text, old, new))
    assert (error.code, error.place.line) == (code, line)
    assert words in str(error)


@pytest.mark.parametrize(
    ("text", "name", "code"),
    [
        ("", "x.bif", "empty-network"),
        ("", "x.xdsl", "network-syntax"),
        ("a,b\n1,2\n", "x.csv", "unknown-format"),
        ("<html></html>", "x.bif", "unknown-format"),
        ("// ~->[DNET-1]->~\nbnet N {\n}", "x.dne", "unknown-format"),
    ],
)
def test_files_with_no_network(text, name, code):
    assert refusal(text, name).code == code


def wide(parents, row, children=1):
    """A few lines of BIF that stand for huge tables."""
    roots = [f"R{position}" for position in range(parents)]
    families = [(root, "0.5 0.5") for root in roots] + [(f"C{n} {' '.join(roots)}", row) for n in range(children)]
    return "".join(
        f"variable {names.split()[0]} {{ type discrete {{a, b}}; }} probability ({names}) {{ default {numbers}; }}\n"
        for names, numbers in families
    )


def long_table(rows):
    values = " ".join(map(str, range(len(rows))))
    return f"""net {{}} node A {{states=({values});}} node B {{states=(a b);}}
               potential (A) {{data=(1 {"0 " * (len(rows) - 1)});}} potential (B|A) {{data=({" ".join(rows)});}}"""


LIMITS = {
    "many parents": (lambda: wide(40, "0.5 0.5"), "table-too-large"),
    "many tables": (lambda: wide(20, "0.5 0.5", 100), "network-too-large"),
    "many tokens": (lambda: BIF + ";" * MAX_TOKENS, "network-too-large"),
    "long entries": (lambda: wide(20, "1e-9999 1"), "table-too-large"),
    "long numbers": (lambda: long_table([f"{n}e-9999 1" for n in range(1000)]), "number-too-large"),
    "distinct denominators": (lambda: long_table([f"1/{10**20 + n} 1" for n in range(20_000)]), "table-too-large"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limits(name):
    build, code = LIMITS[name]
    error = refusal(build())
    assert (type(error), error.code) == (LimitError, code)


def test_a_gzip_bomb(tmp_path):
    (tmp_path / "x.bif.gz").write_bytes(gzip.compress(b" " * MAX_NETWORK_BYTES) * 200)
    with pytest.raises(LimitError) as caught:
        load_network("x.bif.gz", tmp_path)
    assert caught.value.code == "file-too-large"


PIECES = [*'(){}[]<>;,|"\\/%#=&.-\n\0\ud800²٣', "/*", "//", "0", "00", "1e999", "-1", "9" * 30, "table", "default", ""]
EXTRA_NODES = """<noisymax id="N"><state id="a"/><state id="b"/><parents>Frost</parents><strengths>1 0</strengths>
<parameters>0.5 0.5 0 1 0.1 0.9</parameters></noisymax><deterministic id="D"><state id="a"/><parents>N</parents>
<resultingstates>a a</resultingstates></deterministic></nodes>"""


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_valid_network_or_a_located_error(name):
    """Set CILOGIC_FUZZ_CASES for a longer run."""
    generator = random.Random(name)
    original = re.findall(r"\w+|\s+|.", SAMPLES[name].replace("</nodes>", EXTRA_NODES))
    for _ in range(int(os.environ.get("CILOGIC_FUZZ_CASES", "1000"))):
        tokens = list(original)
        for _ in range(generator.randint(1, 3)):
            start, source = generator.randrange(len(tokens) + 1), generator.randrange(len(original))
            inserted = generator.choice(
                [[generator.choice(PIECES)], original[source : source + generator.randint(0, 9)]]
            )
            tokens[start : start + generator.choice([0, 1, 1, 1, 2, 10, 1000])] = inserted
        try:
            network = read_network("".join(tokens), name)
        except CilogicError as error:
            assert error.place.file == name
            assert error.place.line or error.code in ("empty-network", "unknown-format")
            assert str(error).isprintable()
        else:
            for node in network.nodes.values():
                rows = node.entries.reshape(-1, len(node.variable.values)).tolist()
                assert all(min(row) >= 0 and sum(row) == node.scale for row in rows)
