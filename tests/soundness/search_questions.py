"""Random questions for `prove`, `sat`, `bounds` and `eval`.

Each model that is printed is evaluated, and each thing proved is tried in random models of the premises. For a linear
question, Z3 over all worlds gives the verdict too.
"""

from fractions import Fraction
from types import SimpleNamespace

from cilogic.logic import formulas as f
from cilogic.logic.traversal import walk
from cilogic.logic.variables import Variable
from cilogic.syntax.parser import parse_formula, parse_term
from tests.linear.worlds import satisfiable
from tests.modal.formulas import Formulas
from tests.polynomial import generate
from tests.prove import linear_problems as linear
from tests.soundness.judge import AGENTS, Model, measure, random_graph, structure
from tests.soundness.printed import read_model

LETTERS = [Variable(name) for name in "ABC"]
NESTED = ("modal", "knowledge")
FORMULAS = {
    "linear": [linear.formula],
    "independence": [linear.formula, linear.independence],
    "polynomial": [lambda random: generate.random_formula(random, "ABC")],
}


class Case:
    """Premises of one kind, most often chosen so that they hold in the first of some random models."""

    def __init__(self, random, ask, kinds, most_leaves=2):
        self.ask, self.kind, self.options = ask, random.choice(kinds), [*ask.timeout()]
        if self.kind in NESTED:
            beliefs = Formulas(random, "ABC")
            self.formula = lambda: beliefs.formula(random.randint(1, 2), random.randint(1, most_leaves))
            self.term = lambda: beliefs.likelihood(random.choice("12"), random.randint(1, 2))
            models = [structure(random, LETTERS, self.kind == "knowledge") for _ in range(40)]
            self.options += ["--system", self.kind]
        else:
            self.formula, self.term = lambda: random.choice(FORMULAS[self.kind])(random), lambda: linear.term(random)
            models = [measure(random, random_graph(random, LETTERS)) for _ in range(25)]
        texts = [self.formula() for _ in range(12)]
        if random.random() < 0.7:
            texts = [text for text in texts if 0 in models[0].states(parse_formula(text))]
        texts = texts[: random.randint(1, 4 if self.kind == "linear" else 3)]
        self.premises = list(map(parse_formula, texts))
        self.options += [f"--assume={text}" for text in texts]
        self.points = [(model, at) for model in models for at in model.states(f.conjunction(self.premises))]

    def judge_verdict(self, verdict, subject, expected):
        """`expected` gives the verdict of a linear question whose premises and conditions are possible."""
        if self.kind == "linear" and verdict != "unknown":
            asked = SimpleNamespace(premises=self.premises, goal=subject if isinstance(subject, f.Formula) else None)
            is_sat = subject is f.TRUE
            vacuous = ("inconsistent" * (not satisfiable(self.premises))) if is_sat else linear.vacuity(asked, subject)
            if self.ask.is_hurried and vacuous and verdict != vacuous:  # a countermodel is one all the same
                assert verdict == "refuted" or "whether the premises are consistent" in "".join(self.ask.transcript)
            else:
                assert verdict == (vacuous or expected())
        if verdict == "inconsistent":
            assert not self.points
        if verdict == "undefined":
            terms = [node for node in walk(subject, *self.premises) if isinstance(node, f.Likelihood | f.Quotient)]
            assert all(None in [model.value_at(term, at) for term in terms] for model, at in self.points)

    def holds(self, formula):
        return all(at in model.states(formula) for model, at in self.points)

    def witness(self, printed, *formulas):
        """The premises and these formulas must hold in the printed model."""
        if found := read_model(printed, LETTERS):
            assert found.actual in found.model.states(f.conjunction([*self.premises, *formulas]))


def _decide(case, text, fields, goal, verdicts):
    """`verdicts` are the words for a question with no model in which the goal fails, and for one with such a model."""
    for verdict, models in ((text.verdict, text.tables()), (fields["verdict"], [fields.get("model")])):
        case.judge_verdict(
            verdict, goal or f.TRUE, lambda: verdicts[satisfiable([*case.premises, f.Not(goal or f.FALSE)])]
        )
        if verdict == verdicts[0]:
            assert case.holds(goal or f.FALSE)
        elif verdict == verdicts[1]:
            assert models or case.kind in NESTED  # whose tables are not read
            for model in models:
                case.witness(model, f.Not(goal or f.FALSE))
    assert all(map(case.holds, text.claims(LETTERS)))
    assert all(case.holds(parse_formula(theorem["goal"])) for theorem in fields["theorems"])


def prove(random, ask):
    case = Case(random, ask, ("linear", "linear", "independence", "polynomial", "modal", "knowledge"))
    goals = [case.formula() for _ in range(random.choice((1, 10)))]  # one of ten is far likelier to follow
    goal = max(goals, key=lambda each: case.holds(parse_formula(each)))
    text, fields = ask("prove", *case.options, f"({goal})")
    _decide(case, text, fields, parse_formula(goal), ("proved", "refuted"))


def sat(random, ask):
    case = Case(random, ask, ("linear", "independence", "polynomial", "modal", "knowledge"))
    _decide(case, *ask("sat", *case.options), None, ("inconsistent", "satisfiable"))


def bounds(random, ask):
    case = Case(random, ask, ("linear", "linear", "linear", "independence", *NESTED), 1)  # it refuses bare events
    term = parse_term(written := case.term())
    text, fields = ask("bounds", *case.options, written)
    for verdict in (text.verdict, fields["verdict"]):
        case.judge_verdict(verdict, term, lambda: "proved")
    claims, possible = text.claims(LETTERS), [f.Comparison(term, "<", f.number(2))]  # it has a value
    assert claims or text.verdict != "proved"
    for table in text.tables():
        case.witness(table)
    for end, relation, inwards in (("lower", ">=", 1), ("upper", "<=", -1)):
        if fields.get(end) is None:
            continue
        value, is_attained = Fraction(fields[end]), fields[f"{end}_attained"]
        claims.append(f.Comparison(term, relation.rstrip("=") if is_attained is False else relation, f.number(value)))
        if is_attained:
            case.witness(fields[f"{end}_model"], f.Comparison(term, "=", f.number(value)), *possible)
        if case.kind == "linear" and fields["tight"]:
            near = f.Comparison(term, f.NEGATED[relation], f.number(value + Fraction(inwards, 10**9)))
            assert satisfiable([*case.premises, near])
    claim = f.Implies(f.conjunction(possible), f.conjunction(claims))
    assert case.holds(claim) and not (case.kind == "linear" and satisfiable([*case.premises, f.Not(claim)]))


def _toml(model, is_knowledge):
    lines = ['letters = ["A", "B", "C"]', "[states]"]
    lines += [f"s{at} = {[each.name for each in LETTERS if not world[each]]}" for at, world in enumerate(model.worlds)]
    for agent in "12":
        rows = [row[AGENTS.index(agent)] for row in model.rows]
        if is_knowledge:
            classes = [[f"s{at}" for at, row in enumerate(rows) if row == each] for each in dict.fromkeys(rows)]
            weights = ", ".join(f"s{at} = {row[at]}" for at, row in enumerate(rows))
            lines += [f"[agents.{agent}]", f"classes = {classes}", f"weights = {{ {weights} }}"]
            continue
        lines.append(f"[agents.{agent}.beliefs]")
        for state, row in enumerate(rows):
            weights = ", ".join(f's{at} = "{weight}/{sum(row)}"' for at, weight in enumerate(row))
            lines.append(f"s{state} = {{ {weights} }}")
    return lines


def evaluate(random, ask):
    is_knowledge, beliefs = random.random() < 0.5, Formulas(random, "ABC", mixed=True)
    drawn = structure(random, LETTERS, is_knowledge)
    model = Model(random, drawn.worlds, [(first, first, second) for _, first, second in drawn.rows])  # two agents
    state, method = (
        random.randrange(len(model.worlds)),
        random.choice(("auto", "todo", "gbu", "kbu")[: 3 + is_knowledge]),
    )
    options = ask.file("model.toml", _toml(model, is_knowledge)), "--state", f"s{state}", "--method", method
    formula = beliefs.formula(random.randint(1, 3))
    for _ in range(random.randrange(3)):
        operator = random.choice((f"[{beliefs.formula(random.randint(0, 1))}] ", "C", "C[1/2]", "C{2}[2/3]"))
        formula = f"{operator}({formula})"
    if random.random() < 0.6:
        text, fields = ask("eval", *options, formula)
        assert text.verdict == fields["verdict"] == str(state in model.states(parse_formula(formula))).lower()
        return
    term = f"K{random.choice('12')}({formula} | {beliefs.formula(random.randint(0, 1))})"
    (text, fields), value = ask("eval", *options, term), model.value_at(parse_term(term), state)
    assert fields["value"] == (value if value is None else str(value))
    assert text.verdict == "undefined" if value is None else Fraction(text.lines[0].split()[-1]) == value


KINDS = {"prove": prove, "sat": sat, "bounds": bounds, "eval": evaluate}
