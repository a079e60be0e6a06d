"""Where statements begin and end, and where their parts stand."""

import gc
import weakref

import pytest

import cilogic
from cilogic.logic.variables import Variable
from cilogic.syntax import parser
from cilogic.syntax.layout import split_statements
from cilogic.syntax.script import parse_statement
from cilogic.syntax.source import Source
from cilogic.syntax.vocabulary import Vocabulary


def count(text):
    return len(list(split_statements(text)))


@pytest.mark.parametrize(
    "text",
    [
        *[f"P(A) = 0.5\n{sign}0.2 <= P(B) - P(A)" for sign in "-+−–"],
        "P(A) = 0.5\n\n  # why\n  - P(B) in [-1, 0]",
        "P(A) in [0, 1]\n-P(B) >= -0.2",
        "P(A) = 0.5\n* P(B) = 0.3",
        "I(A, B)\n-0.2 <= P(B)",
        "A\n-0.2 <= P(B)",
        "P(A) = 0.5\n~A",
        "P(A) = 0.5 # half -\nP(B) = 0.2",
        'P("A-#1") = 0.5\nP(B) = 0.2',
        "P(“A or#”) = 0.5\nP(B) = 0.2",
        '"a-"\n"by"',
        "var A, B\n-0.2 <= P(B) - P(A)",
        "var A, B,\nP(C) = 0.5",
        "var Blood in {A+, A-}\nP(Blood=A-) = 0.5",
        "theorem t\n& A",
        "assume P(A) = 0.5\n-0.2 <= P(B) - P(A)",
        "show A & P(A) = 0.5\n+ P(B) = 0.3",
        "assume P(A) =\nassume P(B) = 1",
        "1. P(A by Prop\n2. A by Prop",
    ],
)
def test_lines_that_stay_apart(text):
    assert count(text) == 2


@pytest.mark.parametrize(
    "text",
    [
        "P(A) = 1\n- p",
        "P(A) = 1 -\nP(B)",
        "P(A) = 0.5\n- P(C) & P(B) = 0.3",
        "P(A) = 0.5\nor P(B) = 0.3",
        "P(A) = 0.5\n-> P(B) = 0.3",
        "P(A) >=\n-0.2 & P(B) = 0",
        "P(A)\n!= 0.5",
        'P("#") = # half\n0.5',
        "P(A &\nB\n| C)\n= 0.5",
        "assume h:\nP(A) = 1",
        "assume P(A)\n- P(B) = 0.1",
        "assume P(C) = 0 -> P(A)\n- P(B) = 0.1",
        "1. 0 <= P(A)\n- P(B) <= 1\nby Ineq 1,\n2\nwith 1,\n-1",
        "find P(A)\nwithin 0.1",
        "var X in {\n-1\n-2\n}",
        "var A,\nB in {x, y}",
        "allow Prop,\nIneq",
    ],
)
def test_lines_that_are_joined(text):
    assert count(text) == 1


def test_a_premise_that_may_go_on_the_one_above_is_refused():
    (error,) = cilogic.check(text="assume P(A) = 0.5\n-0.2 <= P(B) - P(A)").errors
    assert error.place.line == 2 and "`assume`" in error.hint and "end the line above with `-`" in error.hint


@pytest.mark.parametrize("second", ["-0.2 <= P(B) - P(A)", "P(B) = 0.3"])
def test_two_premises_in_one_text_are_refused(second):
    with pytest.raises(cilogic.InputError, match="each of these lines") as caught:
        cilogic.bounds("P(B)", f"P(A) = 0.5\n{second}")
    assert caught.value.place.line == 2
    assert cilogic.parse_formula("P(A) = 1\nv P(B) = 1") == cilogic.parse_formula("P(A) = 1 or\nP(B) = 1")


def test_a_hash_in_a_quoted_name_starts_no_comment(tmp_path):
    (tmp_path / "a.cil").write_text('var "A-#1", B\nnetwork\n P("A-#1") = 0.5\n P(B) = 0.2\nend\n')
    assert str(cilogic.derive(tmp_path / "a.cil", 'P("A-#1")').value) == "1/2"
    asked = 'question q\nassume P("#1") = 1/3\nfind P(~"#1") within 0.01 # within 1\nanswer '
    assert [cilogic.check(text=asked + answer).verdict for answer in ("0.67", "0.7")] == ["valid", "invalid"]


def test_a_comment_starts_no_statement_and_names_no_premise():
    assert count("# 1. A by Prop\n#theorem t") == 0
    assert parse_statement(Source("assume A#note: B"), Vocabulary()).name is None


def test_the_parts_of_a_statement_have_spans():
    text = " (12a) P(A) >=  0 # sign\n  by Ineq(3-5, h.) with 1"
    line = parse_statement(Source(text), Vocabulary())
    spans = [line.label_span, line.span, line.rule.span, *(word.span for word in line.citations)]
    assert [text[start:end] for start, end in spans] == ["12a", "P(A) >=  0", "Ineq", "3-5", "h."]
    place = Source(text, "a.cil", 7).place(line.rule.span)
    assert (place.line, place.column, place.length) == (8, 6, 4)
    for text, expected in {"assume h: A & B # x": "A & B", "1. table P(A) by load": "table P(A)"}.items():
        assert text[slice(*parse_statement(Source(text), Vocabulary()).span)] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import a b", "takes a file name"),
        ("points", "takes a number"),
        ("system", "one or more names"),
        ("qed now", "nothing follows"),
        ("answer 1 within 1", "one number"),
        ("find P(A) = 1", "takes a term"),
        ("var A, P(B)", "unexpected character"),
    ],
)
def test_the_grammar_refuses_a_statement_with_its_form(text, message):
    with pytest.raises(cilogic.InputError, match=message):
        parse_statement(Source(text), Vocabulary())


@pytest.mark.parametrize("inside", [40, 150, 210])
def test_nesting_is_counted_through_remembered_parts(inside):
    def line(depth):
        return Source(f"1. {'A -> ' * (depth - inside - 3)}P({'~' * inside}A) = 1 by Prop")

    if inside < 200:
        parse_statement(line(200), Vocabulary())
    with pytest.raises(cilogic.LimitError):
        parse_statement(line(201), Vocabulary())


def test_reading_and_printing_keep_no_variable():
    variable = Variable("OnlyHere", ["a", "b", "c"])
    seen, names = weakref.ref(variable), Vocabulary([variable])
    assert cilogic.show(parse_statement(Source("show P(OnlyHere=a) = 1"), names).formula) == "P(OnlyHere=a) = 1"
    del variable, names
    gc.collect()
    assert seen() is None


@pytest.mark.parametrize("text", ["graph A -> B -> C -> D -> E", "vary p in {1, 2, 3, 4, 5}", "var A, B, C, D, E, F"])
def test_a_statement_of_names_has_a_limit_too(text, monkeypatch):
    parse_statement(Source(text), Vocabulary())
    monkeypatch.setattr("cilogic.syntax.script.MAX_SYMBOLS", 8)
    with pytest.raises(cilogic.LimitError, match="more than 8 symbols") as refusal:
        parse_statement(Source(text), Vocabulary())
    assert refusal.value.place.column > 10


def test_a_large_set_of_a_large_domain_is_refused_where_it_stands():
    def errors(members):
        values = [f"v{number}" for number in range(4000)]
        script = f"var X in {{{', '.join(values)}}}\nassume P(X in {{{', '.join(values[:members])}}}) = 1"
        return [(error.code, error.place.line) for error in cilogic.check(text=script).errors]

    assert ("set-too-large", 2) in errors(251)
    assert ("set-too-large", 2) not in errors(250)


def test_the_tables_of_the_parser_are_kept_and_a_damaged_copy_does_no_harm(tmp_path, monkeypatch):
    def read_afresh():
        parser._lark.cache_clear()
        return cilogic.parse_formula("P(A | B or ~C) >= 1/2 -> I(A, B)")

    expected = read_afresh()
    monkeypatch.setattr(parser, "cache_from_source", lambda _: tmp_path / "grammar.pyc")
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    assert read_afresh() == expected
    (kept,) = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes()[:1000])
    assert read_afresh() == expected
    monkeypatch.setattr("lark.lark.load_grammar", lambda *_: pytest.fail("the tables were worked out again"))
    assert read_afresh() == expected
    with pytest.raises(cilogic.InputError, match="expected a number or a likelihood"):
        cilogic.parse_formula("P(A) >=")


@pytest.mark.parametrize("name", ["change", "vary", "settle", "positive", "literal"])
def test_an_unfinished_line_goes_on_in_a_name_that_could_start_a_statement(name):
    for text in (f"assume P(A &\n  {name}\n) >= 0", f"assume A or\n  {name}", f"var A,\n  {name}"):
        assert count(text) == 1
        parse_statement(Source(text), Vocabulary())
    assert count(f"assume P(A) >= 0\n{name}") == count(f"theorem t:\n{name}") == 2
