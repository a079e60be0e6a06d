"""Whatever is printed as proved, in any format, is the goal of a proof that the kernel checked."""

import re
from collections import Counter
from fractions import Fraction
from html import unescape
from pathlib import Path
from random import Random

import pytest

import cilogic
from cilogic.errors import InternalError
from cilogic.kernel import check
from cilogic.logic.formulas import conjuncts
from cilogic.render import claims
from cilogic.render.claims import TermRange
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.vocabulary import Vocabulary

EVENTS = ["A", "B", "~A", "A & B", "A or B", "A & ~B", "B & C"]
NUMBERS = ["0", "0.2", "1/3", "1/2", "23/37", "0.9", "1"]
TRAP = "P(A)", ["P(A) <= 1/2", "P(A) < 1/2 or P(B)^41 = 0.37^41"]
NUMBER = r"-?[0-9./]+"
CHAIN = re.compile(rf"(?:({NUMBER}) (<=?) )?(.*?)(?: (<=?|=) ({NUMBER}))?")
DECIMAL_FIRST = re.compile(r"(-?[0-9.]+)(…?) \((-?[0-9]+/[0-9]+)\)")


def exact_number(match):
    """The fraction, once it is seen to begin with the decimal's digits."""
    decimal, is_cut, fraction = match.groups()
    rest = abs(Fraction(fraction)) - abs(Fraction(decimal))
    assert 0 < rest < Fraction(1, 10 ** len(decimal.partition(".")[2])) if is_cut else rest == 0
    return fraction


def random_result(seed):
    random = Random(seed)
    pick = random.choice

    def term():
        return f"P({pick(EVENTS)}{pick(['', '', '', ' | B', ' | C'])})"

    def formula():
        return f"{term()} {pick(['<', '<=', '=', '>=', '>'])} {pick(NUMBERS)}"

    if seed % 8 == 7:
        return cilogic.derive("asia", pick(["P(lung | xray)", "P(tub | ~either & lung)", "I(tub, lung | either)"]))
    premises = [pick([formula(), formula(), f"{formula()} or {formula()}", "I(A, B)"]) for _ in range(pick([1, 2, 3]))]
    # Most have time to finish; the rest are cut off at some point of their search.
    timeout = pick([0.002, 0.02]) if seed % 5 == 4 else 5
    if seed % 2:
        asked = term()
        premises[0] = pick([premises[0], f"{asked} {pick('<>')} {pick(NUMBERS)}"])
        return cilogic.bounds(asked, premises, timeout=timeout)
    return cilogic.prove(pick([formula(), f"{term()} >= 0", premises[0]]), premises, timeout=timeout)


def statements_in_answer(text, is_range):
    """Each statement over a line `proved in ...`, and the lines between the two, which say what it rests on."""
    prose = "open path|undefined|inconsistent|unknown|but |assume |show |bound "
    pattern = rf"^((?:(?!{prose}).+\n)+?)((?:  from .*\n)*)proved in "
    for lines, grounds in re.findall(pattern, re.sub(r"(?m)^(refuted|where|  [^f]).*\n", "\n", text + "\n"), re.M):
        for line in DECIMAL_FIRST.sub(exact_number, lines).splitlines():
            if not is_range:
                yield line, grounds
                continue
            low, below, term, above, high = CHAIN.fullmatch(line).groups()
            if low:
                yield f"{term} {below.replace('<', '>')} {low}", grounds
            for relation in {None: [], "=": [">=", "<="]}.get(above, [above]):
                yield f"{term} {relation} {high}", grounds


def statements_in_page(page):
    """The goal of each theorem that has the badge `proved`, in the symbols that the parser also reads."""
    pattern = r'badge good">proved</span> <small>(.*?)</small>.*?class="math goal">(.*?)</span></div>'
    for grounds, goal in re.findall(pattern, page, re.S):
        goal = re.sub(r'<abbr title="([^"]*)">[^<]*', r"\1", goal).replace("<sup>", "^")
        yield unescape(re.sub(r"<[^>]*>", "", goal)), unescape(grounds)


def printed_as_proved(result):
    """For each format, its statements. Beside each is the text that must name its premises, or None."""
    fields, traced = result.to_json(), cilogic.trace(result, detail="outline")
    is_range = "lower" in result.proofs or "upper" in result.proofs
    notebook, frame = map(unescape, result._repr_html_().partition("</pre>")[::2])
    data = [(each["goal"], None) for each in fields["theorems"]]
    if "because" in fields:
        data.append((fields["because"], None))
    if fields["verdict"] == "proved" and "goal" in fields:
        data.append((fields["goal"], None))
    if fields.get("value"):
        data.append((f"{fields['query']} = {fields['value']}", None))
    for side, sign in (("lower", ">"), ("upper", "<")):
        if fields.get(side):
            equal = "" if fields[f"{side}_attained"] is False else "="
            data.append((f"{fields['term']} {sign}{equal} {fields[side]}", None))
    return {
        "text": list(statements_in_answer(str(result), is_range)),
        "json": data,
        "trace": re.findall(r"^\w+: (.*)\n  proved (.*)", traced.text(), re.M),
        "markdown": re.findall(r"^Show `(.*)`\n\n\*\*proved (.*)", traced.markdown(), re.M),
        "html": list(statements_in_page(traced.html())),
        "notebook": list(statements_in_answer(notebook.partition(">")[2], is_range)),
        "frame": list(statements_in_page(frame)),
    }


def audit(result):
    """The kernel checks each proof again, and each printed statement must then be part of its goal."""
    proofs = [check(proof.context, proof.goal, proof.steps) for proof in result.proofs.values()]
    network = proofs[0].context.network if proofs else None
    for name, statements in printed_as_proved(result).items():
        assert bool(statements) == bool(proofs), (name, str(result))
        for text, grounds in statements:
            parts = set(conjuncts(parse_formula(text, Vocabulary(network=network))))
            proof = next((proof for proof in proofs if parts <= set(conjuncts(proof.goal))), None)
            assert proof, f"{name} says that {text} is proved"
            if grounds is not None:
                used = {f"h{proof.context.premises.index(premise) + 1}" for premise in proof.premises_used}
                assert used <= set(re.findall(r"h[0-9]+", grounds)), (name, grounds)
                assert ("Ax" in grounds) == proof.uses_network, (name, grounds)


def test_what_is_printed_as_proved_is_a_goal():
    seen = Counter()
    for result in map(random_result, range(48)):
        audit(result)
        seen[result.verdict] += bool(result.proofs)
        seen["strict end"] += False in (result.to_json().get(f"{side}_attained") for side in ("lower", "upper"))
    assert seen["proved"] >= 12 and all(seen[kind] for kind in ("undefined", "inconsistent", "strict end")), seen


def test_an_end_that_a_prover_calls_approached_is_not_printed_as_strict():
    result = cilogic.bounds(*TRAP, timeout=1.5)
    audit(result)
    assert "0 <= P(A) <= 1/2" in str(result) and result.to_json()["upper_attained"] in (True, None)


def test_the_audit_finds_a_statement_that_is_not_a_goal(monkeypatch):
    monkeypatch.setattr(claims.TermRange, "statements", lambda self: ["0 <= P(A) < 1/2"])
    with pytest.raises(AssertionError, match=r"text says that P\(A\) < 1/2 is proved"):
        audit(cilogic.bounds("P(A)", ["P(A) <= 1/2"]))


def test_only_a_claim_speaks_for_the_kernel():
    package = Path(cilogic.__file__).parent
    sources = [path for suffix in ("py", "html", "js") for path in package.rglob(f"*.{suffix}")]
    assert [path.name for path in sources if "checked by the kernel" in path.read_text("utf-8")] == ["claims.py"]
    for proofs in ([], [cilogic.parse_formula("P(A) = 2")]):
        with pytest.raises(InternalError):
            claims.Claim(*proofs)


def test_a_range_names_the_system_that_both_ends_need():
    result = cilogic.bounds("P(A)", ["P(A & P(B) >= 1/2) + P(A & P(B) < 1/2) <= 1/2"])
    assert (result.upper, result.system) == (0.5, "modal") and "proved in modal" in str(result)


def test_proofs_from_different_premises_are_never_one_claim():
    proofs = [cilogic.prove("P(A) >= 0").proof, cilogic.prove("P(A) <= 1/2", ["P(A) = 1/2"]).proof]
    with pytest.raises(cilogic.InternalError, match="different premises"):
        TermRange(*proofs)


def test_a_checked_range_is_listed_as_a_chain():
    goal = "0.2 < P(A) & P(A) <= 0.3 & 0.1 <= P(B) & P(A) <= 0.4 & (P(B) = 1 or P(B) < 1)"
    listed = str(cilogic.check(text=f"theorem t\nassume h: {goal}\nshow {goal}\nproof\n1. {goal} by h\nqed"))
    assert listed.startswith("t: 0.2 < P(A) <= 0.3 & 0.1 <= P(B) & P(A) <= 0.4 & (P(B) = 1 or P(B) < 1)  [")
