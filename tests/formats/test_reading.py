import gzip
import subprocess
import sys
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cilogic import files
from cilogic.errors import InputError
from cilogic.formats import example_networks, load_network, read_network
from cilogic.formats.bif import write_bif
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Variable
from tests.formats.samples import BIF, COLUMNS, HUGIN, ROWS, SAMPLES, TABLES, UAI, XDSL, XMLBIF, edited, refusal, tables


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_exact_tables_whatever_the_file_is_called(name):
    network = read_network(SAMPLES[name], "pasted")
    assert tables(network) == TABLES
    assert network.nodes[network.variables[2]].parents == network.variables[:2]
    assert (network.notices, network.source) == ((), None)
    assert {type(entry) for node in network.nodes.values() for entry in node.entries.flat} == {int}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
def test_files_as_windows_saves_them(tmp_path, name, encoding, newline):
    (tmp_path / name).write_bytes(SAMPLES[name].replace("Frost", "Gelée").replace("\n", newline).encode(encoding))
    network = load_network(name, tmp_path)
    assert tables(network) == TABLES
    assert network.variables[0].name == ("X0" if name.endswith("uai") else "Gelée")


@pytest.mark.parametrize("text", ["½", "var ½\n", "€5", "P(¬A) = 0.3", "# coding: cp1252\né", "", "Größe²"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_texts_decode_rightly(text, encoding):
    assert files.decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("name", "declared"), [("Дождь", "windows-1251"), ("Дождь", "KOI8-R"), ("Déšť", "ISO-8859-2"), ("雨", "Shift_JIS")]
)
def test_xml_is_read_in_the_encoding_that_it_declares_unless_it_has_a_byte_order_mark(tmp_path, name, declared):
    for encoding in (declared, "utf-8-sig", "utf-16"):
        (tmp_path / "x.xml").write_bytes(XMLBIF.replace("US-ASCII", declared).replace("Frost", name).encode(encoding))
        network = load_network("x.xml", tmp_path)
        assert (network.variables[0].name, tables(network)) == (name, TABLES)


def test_an_unknown_declared_encoding_is_named(tmp_path):
    (tmp_path / "x.xml").write_bytes(XMLBIF.replace("US-ASCII", "klingon").replace("Frost", "é").encode("cp1252"))
    with pytest.raises(InputError, match="klingon"):
        load_network("x.xml", tmp_path)


@given(st.text(st.characters(codec="cp1252", categories=["L", "N", "P", "S", "Z"]), max_size=30))
def test_utf_8_is_never_taken_for_a_code_page(text):
    assert files.decode(text.encode()) == files.decode(text.encode("utf-16")) == files.tidy(text)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_private_file_stays_private_when_it_is_written_again(tmp_path):
    (path := tmp_path / "marks.csv").touch(0o600)
    files.write_text(path, "new")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (0o600, "new")


@pytest.mark.parametrize("data", [BIF.encode("utf-16-le"), gzip.compress(BIF.encode(), mtime=0), b"\x81\x8d"])
def test_other_bytes_are_not_text(data):
    with pytest.raises(InputError) as caught:
        files.decode(data)
    assert caught.value.code == "not-text"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(no, right) 0.0, 1.0;", "default 0, 1;"),
        ("0.25, 0.75", "1/4, 3/4"),
        ("0.25, 0.75", "+.25 /* ; */ 75E-2"),
        ("0.25, 0.75", "0.25/**/, 0.75/* rest */"),
        ("0.25, 0.75;", "0.25, 0.75// rest\n;"),
        ("0.25, 0.75", "0.25 /* = 1/3 */, 0.75 /* = 2/3 */"),  # decimals that were edited after `write_bif`
        ("(no, mid)", '( "no" "mid" )'),
        ("variable Lane", "Some prose between blocks. /* and\nvariable X { */\nVARIABLE Lane"),
        ("  (no, mid)", "  property url = http://example.org/a\n  (no, mid)"),
        ("[ 3 ] ", ""),
    ],
)
def test_other_ways_to_write_bif(old, new):
    assert tables(read_network(edited(BIF, old, new), "x.bif")) == TABLES


def test_unquoted_names_with_spaces_and_symbols():
    network = read_network(BIF.replace("mid", "in the middle").replace("left", ">=7.5/h]"), "x.bif")
    assert network.variables[1].values == (">=7.5/h]", "in the middle", "right")
    assert tables(network) == TABLES


@pytest.mark.parametrize(
    "bins",
    [("(0, 5]", "(5, 10]", "(10, inf]"), ("[-inf, -0.5)", "[-0.5, 1e+16)", "no answer"), ("[0, 1]", "(1, 2)", "2")],
)
def test_unquoted_bins(bins):
    text = BIF.replace("yes", "very cold").replace("(very", "( very")
    for old, new in zip(("left", "mid", "right"), bins, strict=True):
        text = text.replace(f"{old})", f"{new} )").replace(old, new)
    network = read_network(text, "x.bif")
    assert (network.variables[1].values, tables(network)) == (bins, TABLES)


RING = "BAYES 2 3 3 2 1 0 2 0 1  3 0.5 0.3 0.2  9 0.8 0 0.2 0.2 0.8 0 0 0.2 0.8"


def test_uai_that_is_valid_in_two_orders_follows_the_specification_and_says_so():
    network = read_network(RING, "x")
    assert tables(network)[1][:3] == [Fraction(4, 5), 0, Fraction(1, 5)]
    assert "also valid in pgmpy's order" in network.notices[0]
    assert read_network("BAYES 2 2 2 2 1 0 2 0 1  2 0.3 0.7  4 0.9 0.1 0.1 0.9", "x").notices == ()


def test_uai_that_is_valid_in_pgmpys_order_alone():
    network = read_network(edited(UAI, ROWS, COLUMNS).replace("3 0 1 2", "3 1 0 2"), "x")
    late = network.nodes[network.variables[2]]
    assert [Fraction(entry, late.scale) for entry in late.entries.transpose(1, 0, 2).flat] == TABLES[2]
    assert len(network.notices) == 1 and "read in pgmpy's order" in network.notices[0]


def test_rounded_rows_are_divided_by_their_sums_with_one_notice():
    network = read_network(edited(BIF, "0.7, 0.2, 0.1", "0.333, 0.333, 0.333").replace("0.75", "0.76"), "x.bif")
    assert tables(network)[1] == [Fraction(1, 3)] * 3
    assert tables(network)[2][8] == Fraction(25, 101)
    assert network.notices == ("2 rows do not sum to 1 (off by at most 0.01); each was divided by its sum",)


@pytest.mark.parametrize(
    ("states", "values"),
    [
        ('("" "" ""); subtype = number; state_values = (1 2.5 4)', ("1", "2.5", "4")),
        ('("" "" ""); subtype = interval; state_values = (0 1 2 infinity)', ("0 - 1", "1 - 2", "2 - infinity")),
        ("([1;2.5[ [2.5;4[ [4;5])", ("[1;2.5[", "[2.5;4[", "[4;5]")),
        ('("<5%" "a \\"b\\"" "c;")', ("<5%", 'a "b"', "c;")),
    ],
)
def test_hugin_states(states, values):
    assert read_network(edited(HUGIN, '("left" "mid" "right")', states), "x").variables[1].values == values


def test_a_hugin_class():
    body = HUGIN.split("\n", 2)[2]
    assert tables(read_network(f"class commute {{ inputs = (); {body} }}", "x")) == TABLES


def with_node(node):
    return edited(XDSL, "</nodes>", node + "</nodes>")


def test_a_deterministic_node():
    node = """<deterministic id="D"><state id="a"/><state id="b"/><parents>Frost Lane</parents>
              <resultingstates>a a b b a b</resultingstates></deterministic>"""
    assert tables(read_network(with_node(node), "x"))[3][::2] == [1, 1, 0, 0, 1, 0]
    assert refusal(with_node(node.replace("a a b", "a c b"))).code == "unknown-value"
    assert refusal(with_node(node.replace("a a b", "a b"))).code == "table-size"


NOISY = """<noisymax id="N"><state id="high"/><state id="low"/><state id="none"/><parents>Frost Lane</parents>
<strengths>1 0 2 0 1</strengths>
<parameters>0.5 0.3 0.2  0 0 1  0.6 0.3 0.1  0.1 0.2 0.7  0 0 1  0.01 0.04 0.95</parameters></noisymax>"""


def test_a_noisy_max_node_is_the_strongest_of_independent_draws():
    frost, lane = ["0 0 1", "0.5 0.3 0.2"], ["0.1 0.2 0.7", "0 0 1", "0.6 0.3 0.1"]
    expected = []
    for causes in product(frost, lane, ["0.01 0.04 0.95"]):
        row = [0, 0, 0]
        for (i, p), (j, q), (k, r) in product(*(enumerate(map(Fraction, cause.split())) for cause in causes)):
            row[min(i, j, k)] += p * q * r
        expected += row
    assert tables(read_network(with_node(NOISY), "x"))[3] == expected


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("1 0 2 0 1", "1 0 2 2 1", "noisy-max"),
        ("1 0 2 0 1", "1 0", "table-size"),
        ("0.2  0 0 1", "0.2  0 0.5 0.5", "noisy-max"),
        ("0.5 0.3 0.2", "0.5 0.7 -0.2", "negative-entry"),
        ("0.5 0.3 0.2", "0.5 0.3 0.3", "row-sum"),
        ("0.01 0.04 0.95", "", "table-size"),
    ],
)
def test_bad_noisy_max_nodes(old, new, code):
    assert refusal(with_node(edited(NOISY, old, new))).code == code


NAMES = st.text(st.sampled_from('ab1 ,;|(){}"\\/*é[.-'), min_size=1, max_size=5)


@given(
    st.lists(NAMES, min_size=2, max_size=2, unique=True),
    st.lists(NAMES, min_size=1, max_size=3, unique=True),
    st.data(),
)
def test_written_bif_reads_back_exactly(names, values, data):
    parent, child = (Variable(name, values) for name in names)
    rows = st.lists(st.integers(0, 64), min_size=len(values), max_size=len(values)).filter(any)

    def table(count):
        return [Fraction(weight, sum(row)) for row in (data.draw(rows) for _ in range(count)) for weight in row]

    network = Network(
        [node_from_fractions(child, [parent], table(len(values))), node_from_fractions(parent, [], table(1))]
    )
    again = read_network(write_bif(network), "x")
    assert (again.variables, tables(again), again.notices) == (network.variables, tables(network), ())


def test_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {"asia", "burglary", "sprinkler"} <= set(example_networks())
    asia = load_network("asia")
    assert (asia.source, len(asia.nodes)) == ("asia", 8)
    assert load_network(asia) is asia
    (tmp_path / "asia").write_text(BIF)
    (tmp_path / "packed.net.gz").write_bytes(gzip.compress(HUGIN.encode()))
    for name in ("asia", "packed.net.gz"):
        assert (load_network(name).source, tables(load_network(name))) == (str(tmp_path / name), TABLES)


@pytest.mark.parametrize(
    ("source", "code", "hint"),
    [
        ("asia.bif", "unreadable-file", "write `asia`"),
        ("sprinkle", "unreadable-file", "`sprinkler`"),
        ("a\0b", "unreadable-file", "shipped examples"),
        (".", "unreadable-file", ""),
        (None, "not-a-network", "pgmpy"),
    ],
)
def test_bad_sources(tmp_path, source, code, hint):
    with pytest.raises(InputError) as caught:
        load_network(source, tmp_path)
    assert caught.value.code == code
    assert hint in (caught.value.hint or "")


def test_reading_bif_imports_nothing_heavy():
    program = "import sys, cilogic.formats as f; f.load_network('asia'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "cilogic.formats.bif" in modules
    assert not {"lark", "sympy", "pyexpat", "z3", "scipy"} & set(modules)
