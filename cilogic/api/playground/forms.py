"""The tabs beside the editor. To add one, write its function in `tools.py`, list that in `jobs.py`, and add its form.

A field's text goes to the function's parameter of the same name.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from cilogic.systems import system_names


class Field(NamedTuple):
    name: str
    label: str
    kind: Literal["line", "word", "lines", "choice", "tick"] = "line"  # a tick gives `yes` or nothing
    text: str = ""  # what it holds at first
    placeholder: str = ""
    choices: Mapping[str, str] | None = None  # their labels, by their texts
    tasks: tuple[str, ...] = ()  # if any, it is shown only while the form's field `task` has one of them


class Menu(NamedTuple):
    """What a form asks about: a text from a menu of examples and the user's own."""

    name: str
    formats: str


class Form(NamedTuple):
    job: str
    verb: str
    fields: tuple[Field, ...]
    notation: Mapping[str, str]  # what to type, and what it means
    source: Menu | None = None


def forms() -> list[Form]:
    systems = {"": "the weakest that works"} | {name: name for name in system_names()}
    system = Field("system", "System", "choice", choices=systems)
    premises = Field("premises", "Premises, one a line", "lines", "P(A) = 0.7\nP(A -> B) = 0.9")
    positive = Field("positive", "Positive", "tick")
    script = Field("script", "With the script", "tick")  # the page sends its `text` and `sheet` instead
    any_domain = Field("any_domain", "Any domain", "tick")
    goal, term = Field("goal", "Goal", text="P(B) >= 0.6"), Field("term", "Term", text="P(B)")
    about_premises = {
        "P(A & ~B | C) >= 1/3": "The likelihood of A and not B, given C. `or` and `->` join events too",
        "I(A, B | C)": "A and B are independent, given C",
        "var Sky in {sun, rain}": "Among the premises, declares a variable. Then write `P(Sky=sun)`",
        "Positive": "Tick it to assume that every assignment has a positive probability",
        "With the script": "Tick it to add the editor's variables, top-level premises, and network or graph",
    }
    about_domains = {"Any domain": "Tick it to let a name that stands only inside `I` have any number of values"}
    tasks = {"": "the answer to a query", "marginals": "every marginal", "mpe": "the likeliest assignment"}
    tasks |= {"independences": "every independence"}
    derive = Form(
        "derive",
        "Derive",
        (
            Field("task", "Find", "choice", choices=tasks),
            Field("query", "Query", placeholder="P(a | b) or I(A, B | C)", tasks=("",)),
            Field("evidence", "Evidence", placeholder="none", tasks=("marginals", "mpe")),
            Field("over", "Variables", "word", placeholder="all", tasks=("mpe",)),
            Field("digits", "Digits", "word", placeholder="exact", tasks=("", "marginals")),
        ),
        {
            "P(X=a | Y=b, Z=c)": "The likelihood of a value, given evidence. `P(X | Y=b)` gives each value of X",
            "I(X, Y | Z)": "Whether the graph makes X and Y independent, given Z",
            "P(X | do(Y=b))": "Y is set to b from outside, rather than seen to be b",
            "P(X | soft(Y=0.8,0.2))": "An uncertain report, with its likelihood under each value of Y",
            "graph A -> B -> C": "As a new network's text: arrows with no numbers, for questions of independence",
            "9": "Under Digits: prove two bounds that agree to nine digits, which is quicker on a large network",
        },
        Menu("network", "BIF, XMLBIF, NET, XDSL, UAI or a script"),
    )
    prove = Form(
        "prove", "Prove", (premises, goal, system, script, positive, any_domain), about_premises | about_domains
    )
    bounds = Form("bounds", "Find bounds", (premises, term, system, script, positive), about_premises)
    decide = Form(
        "decide",
        "Decide",
        (Field("given", "Given", placeholder="nothing"), Field("knowing", "Also knowing", placeholder="nothing more")),
        {
            "decision Take knowing Sky": "In the diagram: a choice, and what is known when it is made",
            "utility 70 if Rain & Take": "In the diagram: what an outcome is worth. Utilities add up",
            "Sky=sun & Wind": "Under Given: what is known, or decided, already",
            "Rain": "Under Also knowing: a variable to observe as early as can be, to see what that is worth",
        },
        Menu("diagram", "a script, XDSL, NET or BIFXML"),
    )
    evaluate = Form(
        "eval",
        "Evaluate",
        (
            Field("formula", "Formula", placeholder="K1(p) >= 1/2"),
            Field("state", "State", "word", placeholder="actual"),
            Field("everywhere", "At all states", "tick"),
        ),
        {
            "K1(a)": "The probability that agent 1 gives to a. For an agent with a name, `K_alice(a)`",
            "C[0.9](a)": "Everyone gives a at least 0.9, and gives that at least 0.9, and so on. `C(a)` is `C[1](a)`",
            "[a] b": "If a is true, then b holds once a has been announced to everyone",
        },
        Menu("structure", "TOML"),
    )
    return [derive, prove, bounds, decide, evaluate]
