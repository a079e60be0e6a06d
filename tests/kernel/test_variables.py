"""Sets of variables, and how long a name is kept."""

import gc
import pickle
from weakref import ref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cilogic.logic import variables
from cilogic.logic.variables import Variable, members, set_of, union

LETTERS = [Variable(f"v{index}") for index in range(200)]
SUBSETS = st.frozensets(st.sampled_from([*LETTERS[:4], *LETTERS[::40]]))


@given(SUBSETS, SUBSETS)
def test_sets_behave_as_pythons_do(first, second):
    one, other = set_of(first), set_of(second)
    assert [set(one | other), set(one & other), set(one - other)] == [first | second, first & second, first - second]
    assert [one <= other, one < other, one == other] == [first <= second, first < second, first == second]
    assert (len(one), bool(one)) == (len(first), bool(first))
    assert {variable for variable in LETTERS if variable in one} == first
    assert {union([one, other])} == {other | one} == {pickle.loads(pickle.dumps(one | other))}


def test_a_name_is_forgotten_and_its_bit_serves_again():
    gc.collect()
    assert len({Variable(f"passing{index}").index for index in range(5000)}) == 1
    passing = ref(Variable("passing"))
    assert passing() is None


def test_a_set_keeps_its_members():
    """Otherwise a new variable would take a member's bit, and an independence would be about it instead."""

    def fresh(*names):
        return set_of(map(Variable, names))

    kept = ((fresh("kept1", "lost1") | fresh("kept2", "lost2")) - fresh("lost1")) & fresh("kept1", "kept2")
    gc.collect()
    newcomers = [Variable(f"newcomer{index}") for index in range(20)]
    assert [variable.name for variable in members(kept)] == ["kept1", "kept2"]
    assert not kept & set_of(newcomers)


def test_an_interruption_leaves_no_half_made_variable(monkeypatch):
    """A notebook keeps the traceback, and with it whatever was being made."""

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as kept:
        patch.setattr(variables, "ref", interrupt)
        Variable("interrupted")
    assert kept.tb is not None
    assert [variable.name for variable in members(set_of([Variable("interrupted")]))] == ["interrupted"]


def test_only_a_pair_of_values_has_a_true_one():
    domains = [("no", "yes"), ("True", "False"), ("yes", "no", "Yes"), ("a", "b")]
    assert [Variable("V", domain).true_value for domain in domains] == [1, 0, None, None]


def test_members_come_in_a_natural_order():
    names = ["A", "A2", "A10", "AX", "AY", "B"]
    assert [variable.name for variable in members(set_of(map(Variable, names)))] == names
    shown = "set_of([Variable('A'), Variable('Z', ('0', '1'))])"
    assert repr(set_of([Variable("A"), Variable("Z", "01")])) == shown
