"""Events as variables of tables: each trap beside its sound twin."""

import pickle

import pytest

from cilogic.kernel import Derivation
from cilogic.logic.formulas import Is
from cilogic.logic.network import Network, Node
from cilogic.logic.scopes import scope_of
from cilogic.logic.variables import Variable
from cilogic.syntax.printer import event_variable, show
from tests.kernel.steps import code_of, formula
from tests.kernel.test_rounded import run
from tests.kernel.test_tables import CONTEXT, NETWORK, A, C, steps_of

# Lines 0 to 3 are the tables of A, Z, B and C, where A -> Z -> B <- A. Every accepted line is compared with the model.
EITHER_KIND = """
accepted: P([A -> Z=1] | A, Z) by KIND; P([A <-> ~B] | A, B) by KIND; P([Z!=0 & true] | Z, C) by KIND
accepted: P([false]) by KIND; P([A or B]=false | A=true, B) by KIND; P([~(A or B)] | [A or B]) by KIND
accepted: P([A or B or C] | [C or A], B) by KIND; P([A & B & C] | [A & B], [B & C]) by KIND
accepted: P([(A or B or C) & Z=0] | [A or B], C, Z) by KIND; P([A or B or A] | A, B) by KIND
event-unsettled: P([A or B] | A) by KIND
event-unsettled: P([A or B or C] | [A & B], C) by KIND
event-unsettled: P([A or B] | [A or C], B) by KIND
event-unsettled: P([A or B] | [A or B or C]) by KIND
event-unsettled: P([A or B] | [B or A]) by KIND
event-unsettled: P([A or B or A] | [A or B]) by KIND
event-nodes: P([A or D] | A, D) by KIND
event-nodes: P([A or D] | A) by KIND
event-nodes: P([A] | A, D) by KIND
event-nodes: P([A] | A, [D]) by KIND
ax-not-a-node: P([A or B], [A & B] | A, B) by KIND
ax-not-a-node: P([A or B], C | A, B) by KIND
table-scope: P(Z | [A]) by KIND
accepted: P([A or C] | A, C) by KIND; f([A or C] | C) by eliminate 5 0; P([A or C]) by eliminate 6 3
eliminate-twice: P([A or C] | A, C) by KIND; P([A or C] | C, A, Z) by KIND; f([A or C] | A, C, Z) by eliminate 5 6
eliminate-early: P([A or C] | A, C) by KIND; P(Z) by eliminate 0 1; f([A or C] | A, C) by eliminate 5 6
extend-independence: P([A or C] | A, C) by KIND; P(C | [A or C]) by extend 3 4
"""
JOINT = "P([A or C] | A, C) by load; f([A or C], A | C) by eliminate 5 0; P([A or C], A) by eliminate 6 3; "
ENTRIES = """
accepted: P(~A & (A or C)) = 1/6 by entry 7; P([A or C]) by sum 7; P(A or C) = 1/2 by entry 9
accepted: P([A or C]) by sum 7; P(A | [A or C]) by divide 7 8; P(A | A or C) = 2/3 by entry 9
accepted: P(A or C | ~A & ~C) = 0 by entry 5
entry-value: P([A or C]) by sum 7; P(~A & (A or C)) = 1/2 by entry 7
entry-form: P(~A & (A or B)) = 1/6 by entry 7
entry-scope: P(A or C) = 1/6 by entry 7
entry-scope: P([A or C]=false) by sum 7; P(A or C) = 1/2 by entry 8
entry-scope: P(A | A or C) = 1/3 by entry 7
"""


@pytest.mark.parametrize("kind", ["load", "round"])
@pytest.mark.parametrize("case", EITHER_KIND.strip().splitlines())
def test_a_truth_table(kind, case):
    run(kind, case)


@pytest.mark.parametrize("case", ENTRIES.strip().splitlines())
def test_an_entry_says_the_event_itself(case):
    run("load", case.replace(": ", ": " + JOINT))


@pytest.mark.parametrize("text", ["A or C", "A"])
def test_an_event_is_not_read_from_itself_under_another_name(text):
    one, other = (Variable(name, event=formula(text)) for name in "gh")
    assert code_of(Derivation(CONTEXT).add, scope_of([one], [other], {}), "load") == "event-unsettled"


def test_only_a_table_can_have_such_a_variable():
    variable = event_variable(formula("A or C"))
    assert variable is not Variable(variable.name) and variable is pickle.loads(pickle.dumps(variable))
    with pytest.raises(ValueError, match="the event itself"):
        Is(variable, 0)
    with pytest.raises(ValueError, match="cannot be a node"):
        Network([Node(variable, (), NETWORK.nodes[C].entries, 4)])
    likely = Variable("g", event=formula("P(A) > 0"))
    assert (
        code_of(Derivation(CONTEXT).add, scope_of([event_variable(Is(A, 0))], [A, likely], {}), "load") == "event-nodes"
    )


def test_how_it_is_written():
    text = "P([A or Z!=0]=false | Z, [A & ~B]=true)"
    assert show(steps_of(f"{text} by load")[0].statement) == f"table {text}"
    for wrong in ("[P(A)>0]", "[A]=B", "[A]<true", "[A], [A]", "[A | B]", "[" + "~" * 5000 + "A]"):
        assert code_of(steps_of, f"P({wrong}) by load") in ("syntax", "misplaced-bar", "nesting-too-deep")
