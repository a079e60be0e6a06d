"""Valid proofs about announcements and common belief."""

from cilogic.logic import formulas as f
from cilogic.logic.announcements import reduced
from cilogic.syntax.parser import parse_formula


def announcements(write, vocabulary):
    def belief():
        return f"{write.agent()}({write.event()}{write.random.choice(('', ' | ' + write.event()))}) >= 1/2"

    body = write.random.choice((belief(), f"[{belief()}] {belief()}", f"C[1/2]({write.event()})"))
    formula = parse_formula(f"[{write.event()}] ({body})", vocabulary)
    write.line(f.Iff(formula, reduced(formula)), "RED")


def common_belief(write, vocabulary):
    group, threshold = write.random.choice(("", "{1}", "{1, 2}")), write.random.choice(("1", "1/2"))
    event, operator = write.event(), f"C{group}[{threshold}]"
    common, body = f"{operator}({event})", write.random.choice((event, f"{operator}({event})"))
    agents = {"": ["2"], "{1}": ["1"], "{1, 2}": ["1", "2"]}[group]
    beliefs = " & ".join(f"K{agent}({each}) >= {threshold}" for agent in agents for each in (event, common))
    line = write.line(f"{common} -> {beliefs}", "CFix")
    if group or "K2" not in event:
        write.line(f"{common} -> {operator}({body})", "CInd", line)
