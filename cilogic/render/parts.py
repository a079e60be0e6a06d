"""From proofs and checked scripts to the parts of a trace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from cilogic.errors import CilogicError
from cilogic.kernel import RULES, Context, Proof, Step
from cilogic.logic.formulas import Comparison, Formula, Independence, Number, conjuncts
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Assignment, members, set_of, union
from cilogic.render.arithmetic import numeral
from cilogic.render.claims import Claim, TermRange, theorem_claim
from cilogic.render.document import UNFINISHED, Detail, Document, Part, Reference, Section, TraceRow
from cilogic.render.narration import Move, Statement, describe, roles, runs, title
from cilogic.render.notation import abridged
from cilogic.render.paths import with_paths
from cilogic.render.phrases import counted
from cilogic.render.pictures import Picture, diagram_picture, network_picture
from cilogic.render.products import opening
from cilogic.render.prose import Prose
from cilogic.render.sheets import asked, countermodel, is_handout, network_tables, points_and_limits, setting
from cilogic.render.unfolding import Room, Unfolder, make_row, printed
from cilogic.script.changes import ChangedNetwork
from cilogic.script.document import Citation, Line, Link, Script, Theorem
from cilogic.script.found_theorem import found_theorem
from cilogic.script.listing import Listing
from cilogic.script.questions import question_text
from cilogic.script.textbook import links_of
from cilogic.syntax.printer import show

if TYPE_CHECKING:
    from cilogic.logic.network import Network

MAX_LINES = 4000  # of one theorem; past this its middle is left out
_OWN_OUTLINE = 20  # lines
_MOST_PREMISES = 200
_LONGEST_TITLE = 200
_UNCHECKED = "it cites something that has an error"


def with_proofs(document: Document, proofs: Mapping[str, Proof], detail: Detail) -> Document:
    """The document as a trace of these proofs."""
    room, subject = Room(), abridged(_heading(document, list(proofs.values())), _LONGEST_TITLE)
    parts = [_proof_part(name, proof, detail, room) for name, proof in proofs.items()]
    network = next((proof.context.network for proof in proofs.values() if proof.context.network), None)
    diagram = next((proof.context.diagram for proof in proofs.values()), None)
    picture = diagram_picture(diagram) if diagram else _proof_picture(network, [each.steps for each in proofs.values()])
    title = subject or abridged(document.title, _LONGEST_TITLE)
    document = replace(document, title=title, subject=subject, parts=parts, picture=picture)
    goals = [proof.goal for proof in proofs.values()]
    if network and len(goals) == 1 and isinstance(goals[0], Independence) and not Claim(*proofs.values()).premises:
        return with_paths(document, network, goals[0])
    return document


def _heading(document: Document, proofs: list[Proof]) -> str:
    """A term is not what is proved, so beside that verdict stands what the proofs say of the term."""
    facts = [part for proof in proofs for part in conjuncts(proof.goal) if isinstance(part, Comparison)]
    about = [fact for fact in facts if document.subject in (show(fact.left), show(fact.right))]
    if document.verdict != "proved" or not about:
        return document.subject
    if set(about) == {proof.goal for proof in proofs} and all(fact.relation != "=" for fact in about):
        return TermRange(*proofs).chain(numeral)
    if len(about) == 1 and isinstance(value := about[0].right, Number):
        return f"{document.subject} {about[0].relation} {numeral(value.value)}"
    return " & ".join(map(show, about))


def with_scripts(
    document: Document, scripts: Sequence[Script], errors: Sequence[CilogicError], detail: Detail
) -> Document:
    """The document as a trace of these scripts' theorems, and of those `errors` that belong to none."""
    room = Room()
    theorems = [(theorem, script) for script in scripts for theorem in script.theorems]
    placed = {error for theorem, _ in theorems for error in theorem.all_errors()}
    lemmas = {lemma: None for theorem, _ in theorems for line in theorem.lines or () for lemma in line.lemmas}
    network = scripts[0].network if len(scripts) == 1 else None
    diagram = scripts[0].vocabulary.diagram if len(scripts) == 1 else None
    graph = scripts[0].vocabulary.network if len(scripts) == 1 else None  # it need not have exact tables
    proses, blank = {script: Prose(script) for script in scripts}, is_handout(scripts)
    if blank:
        document = replace(document, verdict="", illustrations=network_tables(network))
    elif errors and all(error.code in UNFINISHED for error in errors):
        document = replace(document, verdict="unfinished")
    return replace(
        document,
        introduction=[remark for script in scripts for remark in (*proses[script].of_file(), *setting(script))],
        parts=[_theorem_part(theorem, script, proses[script], blank, detail, room) for theorem, script in theorems],
        errors=[str(error) for error in errors if error not in placed],
        lemmas={lemma.name: _lemma_text(lemma) for lemma in lemmas},
        picture=diagram_picture(diagram) if diagram else _proof_picture(graph, [each.steps for each, _ in theorems]),
    )


def _proved_part(name: str, claim: Claim, premises: list[TraceRow], sections: list[Section]) -> Part:
    (goal,) = claim.statements()
    return Part(name, printed(goal), "proved", claim.summary(), premises, sections)


def _proof_part(name: str, proof: Proof, detail: Detail, room: Room) -> Part:
    """Lines are numbered as in the script that saves the proof. The kernel checks it again."""
    if tuple((folded := Listing(proof, folds=True)).steps) != proof.steps:
        theorem, script = found_theorem(name, folded)
        if theorem.proof:
            return _outcome(theorem, script, Prose(script), detail, room)
    steps, listing = proof.steps, Listing(proof)
    premises = {label: _premise_row(label, formula, room) for formula, label in listing.premises.items()}
    names = {
        index: Reference(label, premises[label].key if label in premises else next(room.keys))
        for index, label in enumerate(listing.labels)
    }
    lines = listing.lines
    rows, moves = {}, []
    for index in [line for position, line in enumerate(lines) if _is_shown(position, len(lines))]:
        step, (label, key) = steps[index], names[index]
        moves.append(Move(step.statement, step.rule, [steps[line].statement for line in step.cited], step.note))
        rows[index] = make_row(key, label, step, [names[line] for line in step.cited], moves[-1].cited)
        room.show_working(rows[index], step, moves[-1].cited)
    unfolder = Unfolder(proof.context, steps, detail, room)
    unfolder.replay(rows, names)
    proof = unfolder.derivation.finish(proof.goal)
    unfolder.unfold_inner_rows()
    sections = _sections([[row] for row in rows.values()], moves, len(lines))
    cited = set(names.values())
    shown = [row for row in premises.values() if len(premises) <= _MOST_PREMISES or (row.label, row.key) in cited]
    return replace(_proved_part(name, Claim(proof), shown, sections), plan=opening(proof))


def _theorem_part(theorem: Theorem, script: Script, prose: Prose, blank: bool, detail: Detail, room: Room) -> Part:
    """A theorem as its author wrote it: their labels, comments and lemmas, and their errors."""
    part, own = _outcome(theorem, script, prose, detail, room), script.within(theorem)
    part.introduction = prose.of_theorem(theorem) + (setting(own) if theorem.own_network else [])
    part.models = countermodel(theorem)
    if blank and not theorem.attempted:
        part.status, part.summary, part.errors = "exercise", points_and_limits(theorem), []
    if blank and own.network is not script.network and not isinstance(own.network, ChangedNetwork):
        part.models = network_tables(own.network)
    return part


def _outcome(theorem: Theorem, script: Script, prose: Prose, detail: Detail, room: Room) -> Part:
    verb, goal = asked(theorem)
    is_unfinished = {error.code in UNFINISHED for error in theorem.all_errors()} == {True}
    errors = list(map(str, theorem.errors))
    written = [*script.premises, *theorem.premises]
    premises = [_premise_row(name or "", formula, room) for name, formula in written]
    if theorem.question:
        status = "confirmed" if theorem.confirmed else "not confirmed"
        summary = question_text(theorem.question) if theorem.confirmed else counted(len(errors), "problem")
        if is_unfinished:
            status, summary = "unfinished", "not answered yet"
        return Part(theorem.name, printed(goal), status, summary, premises, errors=errors, verb=verb)
    lines = _Lines(theorem, script.context(theorem), prose, detail, room)
    sections = lines.sections(premises, [premise.formula for premise in written])
    if claim := theorem_claim(theorem, script):
        has_tables = any(row.is_table for section in sections for row in section.rows)
        plan = opening(claim.proofs[0]) if has_tables else []
        return replace(_proved_part(theorem.name, claim, premises, sections), plan=plan)
    if is_unfinished:
        return Part(theorem.name, printed(goal), "unfinished", "not proved yet", premises, sections, errors)
    problems = len(theorem.all_errors())
    summary = counted(problems, "problem") if problems else "it rests on an error above"
    return Part(theorem.name, printed(goal), "not proved", summary, premises, sections, errors)


def _lemma_text(lemma: Theorem) -> str:
    premises = " and ".join(show(premise.formula) for premise in lemma.premises)
    goal = "" if lemma.goal is None else show(lemma.goal)
    return printed(f"from {premises} infer {goal}" if premises else goal)


def _proof_picture(network: Network | None, proofs: Sequence[Sequence[Step]]) -> Picture | None:
    """The network, marked with the evidence and with the nodes that these proofs use."""
    if network is None:
        return None
    steps = [step for proof in proofs for step in proof]
    scopes = [step.statement for step in steps if isinstance(step.statement, Scope)]
    used = union(scope.variables for scope in scopes)
    for step in steps:
        if isinstance(step.statement, Independence):
            used |= step.statement.left | step.statement.given
        elif step.rule == "Ax" and not isinstance(step.statement, Scope):
            used |= set_of(variables_of(step.statement))
    goals = [proof[-1].statement for proof in proofs if proof]
    used |= set_of(variables_of(*[goal for goal in goals if not isinstance(goal, Scope)]))
    return network_picture(network, _evidence(scopes), set(members(used)) & network.nodes.keys())


def _evidence(scopes: Sequence[Scope]) -> Assignment:
    """The values that are fixed in every table that mentions them."""
    fixed = {variable: value for scope in scopes for variable, value in scope.fixed.items()}
    return {
        variable: value
        for variable, value in fixed.items()
        if all(
            scope.fixed.get(variable) == value for scope in scopes if variable in scope.event or variable in scope.given
        )
    }


class _Lines:
    def __init__(self, theorem: Theorem, context: Context, prose: Prose, detail: Detail, room: Room) -> None:
        self.lines, self.prose, self.room, self.detail = theorem.lines or (), prose, room, detail
        self.steps: Sequence[Step] = theorem.steps
        self.unfolder = Unfolder(context, self.steps, detail, room)
        self.names: dict[int, Reference] = {}  # for each kernel step
        self.filled: dict[int, TraceRow] = {}
        self.labels: dict[str, tuple[str, Statement | None]] = {}  # the key and the statement of each line or premise

    def sections(self, premises: list[TraceRow], formulas: list[Formula]) -> list[Section]:
        self.labels = {row.label: (row.key, formula) for row, formula in zip(premises, formulas, strict=True)}
        by_formula: dict[Statement, TraceRow] = {formula: row for row, formula in zip(premises, formulas, strict=True)}
        stating = {line.steps[-1] for line in self.lines if line.steps and line.written}
        for index, step in enumerate(self.steps):
            if step.rule == "Premise" and index not in stating and (row := by_formula.get(step.statement)):
                self.names[index] = Reference(row.label or "premise", row.key)
        rows, moves = [], []
        for position, line in enumerate(self.lines):
            name = Reference(line.written.label if line.written else line.source.label or "", next(self.room.keys))
            if _is_shown(position, len(self.lines)) or line.status != "accepted":
                own, move = self._rows(line, name)
                own[0].prose = self.prose.at(line.source.line)
                own[-1].words = self.prose.beside(line.source.line) or own[-1].words
                rows.append(own)
                moves.append(move)
            for index in line.steps:
                self.names.setdefault(index, name)
            self.labels[name.label] = name.key, line.written.statement if line.written else None
        if self.detail >= Detail.TABLES:
            self.unfolder.replay(self.filled, self.names, range(len(self.steps)))
            self.unfolder.unfold_inner_rows()
        return _sections(rows, moves, len(self.lines))

    def _rows(self, line: Line, name: Reference) -> tuple[list[TraceRow], Move]:
        """One row for each reason: a chain goes on below its first, as on paper."""
        written, error = line.written, line.error.message if line.error else ""
        error += f"\nhint: {line.error.hint}" if line.error and line.error.hint else ""
        if written is None:
            text = " ".join(line.source.text.split()).removeprefix(f"{name.label}. ")[:500]
            return [TraceRow(name.key, name.label, "", unread=text, status="rejected", error=error)], Move(None, "", ())
        rule = line.rule or written.rule.text
        first, *others = line.links or [Link(written.statement, (), line.citations, written.rule.span)]
        rows = [self._link_row(line, first, rule, name)]
        for link in others:
            rows.append(self._link_row(line, link, next(iter(link.named), "Ineq"), Reference("", next(self.room.keys))))
            if isinstance(link.statement, Formula) and isinstance(start := conjuncts(link.statement)[0], Comparison):
                rows[-1].statement = rows[-1].statement.removeprefix(f"{show(start.left)} ")
        row = rows[-1]
        row.status, row.error = line.status, error or (_UNCHECKED if line.status == "unchecked" else "")
        if line.status != "accepted":
            return rows, Move(written.statement, "?", ())
        if self.steps and line.steps:
            last = self.steps[line.steps[-1]]  # it cites what a lemma or a routine step has added
            if not row.working and not others:
                as_sum = last._replace(rule="Ineq") if last.rule == "Prop" else last  # Prop reads 1 - 0.2 as 0.8
                self.room.show_working(row, as_sum, [self.steps[index].statement for index in last.cited])
            self._unfold(row, line, name)
        return rows, Move(written.statement, rule, self._cited(line.citations))

    def _link_row(self, line: Line, link: Link, rule: str, name: Reference) -> TraceRow:
        cited = []
        for citation in link.citations:
            keys = [self.labels[label][0] for label in citation.labels if label in self.labels]
            cited.append(Reference(citation.text, " ".join(keys)))
        cited += [Reference(each, "") for each in link.named if each != rule]
        step, statements = Step(link.statement, rule), self._cited(link.citations)
        row = make_row(name.key, name.label, step, cited, statements)
        row.statement = (chained := _as_chain(link.statement)) or row.statement
        if line.status != "accepted":
            row.words = ""  # it does not do what its rule does
            return row
        is_lemma = any(lemma.name == rule for lemma in line.lemmas)
        if is_lemma or len(link.named) > 1 or (chained and rule == "Ineq"):
            row.words = ""  # its reasons say what it does, or its author has shown the arithmetic
        if rule != "INFO":  # whose sums need the multipliers
            self.room.show_working(row, step, statements)
        return row

    def _cited(self, citations: Sequence[Citation]) -> list[Statement | None]:
        return [self.labels[label][1] for citation in citations for label in citation.labels if label in self.labels]

    def _unfold(self, row: TraceRow, line: Line, name: Reference) -> None:
        """A line that is one step of the kernel's unfolds as that step does, and any other to its steps."""
        own = [index for index in line.steps if self.steps[index].rule != "Premise"]
        if line.rule in RULES and not line.lemma and len(own) <= 1:
            if self.steps[line.steps[-1]].rule == line.rule:
                self.filled[line.steps[-1]] = row
        elif row.is_table:
            self.filled[line.steps[-1]] = row
        elif self.detail >= Detail.RULES:
            whole = replace(row, label=name.label)  # the last row of a chain has no label of its own
            inner = self.unfolder.unfold_lemma(whole, line.steps, self.names)
            row.inner, row.inner_note = whole.inner, whole.inner_note
            self.filled |= inner
            self.names |= {index: Reference(each.label, each.key) for index, each in inner.items()}
            self.names[line.steps[-1]] = name


def _as_chain(statement: Statement) -> str:
    """`a = b <= c` for `a = b & b <= c`, and for anything else nothing."""
    if isinstance(statement, Scope) or not (links := links_of(statement)):
        return ""
    return printed(show(links[0].left) + "".join(f" {link.relation} {show(link.right)}" for link in links))


def _is_shown(position: int, count: int) -> bool:
    return count <= MAX_LINES or min(position, count - 1 - position) < MAX_LINES // 2


def _sections(rows: list[list[TraceRow]], moves: list[Move], count: int) -> list[Section]:
    """Each line has its rows and its move. Of the `count` lines, some may have been left out."""
    if len(rows) < count:
        half = MAX_LINES // 2
        left_out = Section(f"{count - len(rows):,} lines from here on are not shown; the saved script has them all", [])
        return [*_sections(rows[:half], moves[:half], 0), left_out, *_sections(rows[half:], moves[half:], 0)]
    if len(rows) <= _OWN_OUTLINE and not any(own[0].is_table for own in rows):
        return [Section("", [*chain(*rows)])] if rows else []
    sections = []
    for run in runs(moves):
        main, subject, how = title(moves[run.start : run.stop])
        section = Section(main, [*chain(*rows[run.start : run.stop])], roles(moves[run[-1]]), subject, how)
        sections.append(Section("These lines have a problem", section.rows) if section.is_faulty else section)
    return sections


def _premise_row(label: str, formula: Formula, room: Room) -> TraceRow:
    move = Move(formula, "Premise", ())
    return TraceRow(next(room.keys), label, printed(show(formula)), "Premise", words=describe(move), roles=roles(move))
