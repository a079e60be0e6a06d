"""The language server. Each keystroke gets a quick review; once typing pauses, a full one adds the advice."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from cilogic import __version__
from cilogic.api import editor
from cilogic.editor.background import AsyncLane
from cilogic.editor.diagnostics import diagnostic, diagnostics, failure
from cilogic.editor.places import Text
from cilogic.errors import CilogicError
from cilogic.workers import Limits

_PAUSE_SECONDS = 0.3
_RENUMBER, _HINTS = "cilogic.renumber", "cilogic.hints"
_KINDS = {
    "premise": lsp.CompletionItemKind.Constant,
    "line": lsp.CompletionItemKind.Reference,
    "rule": lsp.CompletionItemKind.Operator,
    "lemma": lsp.CompletionItemKind.Function,
    "variable": lsp.CompletionItemKind.Variable,
    "value": lsp.CompletionItemKind.EnumMember,
    "keyword": lsp.CompletionItemKind.Keyword,
    "system": lsp.CompletionItemKind.Module,
    "file": lsp.CompletionItemKind.File,
}

_Answer = TypeVar("_Answer")


@dataclass(slots=True)
class _OpenFile:
    uri: str
    text: Text
    hints: bool = False
    review: editor.Review | None = None  # of this very text
    task: asyncio.Task[None] | None = None  # the latest check; any earlier one is no longer wanted

    @property
    def path(self) -> str | None:
        return to_fs_path(self.uri) if self.uri.startswith("file:") else None


class Server(LanguageServer):
    def __init__(self, limits: Limits) -> None:
        super().__init__("cilogic", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.files: dict[str, _OpenFile] = {}
        self.quick, self.full, self.words = (AsyncLane(name, limits) for name in ("quick", "full", "words"))

    def check(self, file: _OpenFile) -> None:
        if file.task:
            file.task.cancel()
        file.task = asyncio.create_task(self._check(file))

    async def _check(self, file: _OpenFile) -> None:
        text, task, shown = file.text, file.task, []

        def abandoned() -> bool:
            return file.task is not task

        jobs = [(self.quick, partial(editor.quick_review, text.typed))]
        jobs.append((self.full, partial(editor.full_review, text.typed, file.hints)))
        try:
            for background, job in jobs:
                if (review := await background.run(job, file.path, abandoned)) is None:
                    return
                file.review, shown = review, diagnostics(review, text, file.path)
                self.publish(file, shown)
                if review["complete"]:
                    return
                await asyncio.sleep(_PAUSE_SECONDS)
        except CilogicError as error:
            self.publish(file, [*shown, failure(error, text)])

    def publish(self, file: _OpenFile, found: list[lsp.Diagnostic]) -> None:
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(file.uri, found, file.text.version))

    async def ask(self, file: _OpenFile, job: partial[_Answer]) -> _Answer | None:
        """None if the text has changed meanwhile."""
        text = file.text
        answer = await self.words.run(job, file.path, lambda: file.text is not text)
        return answer if file.text is text else None

    def edit(self, file: _OpenFile, edits: list[lsp.TextEdit]) -> lsp.WorkspaceEdit:
        """With its version, where the editor can refuse an edit that comes too late."""
        workspace = self.client_capabilities.workspace
        if not (workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes):
            return lsp.WorkspaceEdit(changes={file.uri: edits})
        document = lsp.OptionalVersionedTextDocumentIdentifier(uri=file.uri, version=file.text.version)
        return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(document, edits)])


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    text = Text(document.text, document.version, ls.workspace.position_codec)
    ls.files[document.uri] = _OpenFile(document.uri, text)
    ls.check(ls.files[document.uri])


def _changed(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    if file := ls.files.get(params.text_document.uri):
        typed = ls.workspace.get_text_document(file.uri).source
        file.text, file.review = Text(typed, params.text_document.version, ls.workspace.position_codec), None
        ls.check(file)


def _saved(ls: Server, params: object) -> None:
    """Any open file may import the one that was saved."""
    for file in ls.files.values():
        ls.check(file)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if (file := ls.files.pop(params.text_document.uri, None)) and file.task:
        file.task.cancel()
        file.task = None
        ls.publish(file, [])


async def _at(
    ls: Server, params: lsp.HoverParams | lsp.CompletionParams, function: Callable[..., _Answer]
) -> tuple[Text, _Answer] | None:
    if file := ls.files.get(params.text_document.uri):
        with suppress(CilogicError):  # the file's own check reports it
            if answer := await ls.ask(file, partial(function, file.text.typed, *file.text.place(params.position))):
                return file.text, answer
    return None


async def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    text, found = await _at(ls, params, editor.hover) or (None, None)
    if text is None or found is None:
        return None
    content = lsp.MarkupContent(lsp.MarkupKind.PlainText, found["text"])
    return lsp.Hover(content, text.range(found["line"], found["start"], found["end"]))


async def _complete(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList:
    items = []
    if answer := await _at(ls, params, editor.completions):
        text, found = answer
        typed = lsp.Range(text.position(params.position.line + 1, found["start"]), params.position)
        for rank, option in enumerate(found["options"]):
            label, kind, detail = option["label"], _KINDS[option["kind"]], option["detail"]
            edit = lsp.TextEdit(typed, label)
            items.append(lsp.CompletionItem(label, kind=kind, detail=detail, sort_text=f"{rank:04}", text_edit=edit))
    return lsp.CompletionList(is_incomplete=True, items=items)


def _actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    if (file := ls.files.get(params.text_document.uri)) is None:
        return []
    actions, quick_fix = [], lsp.CodeActionKind.QuickFix
    first, last = params.range.start.line + 1, params.range.end.line + 1
    notes = file.review["notes"] if file.review else []
    notes = [note for note in notes if note["first"] <= last and first <= note["last"]]
    for note in notes:
        if fix := note.get("fix"):
            edit = ls.edit(file, [file.text.replacement(fix["first"], fix["last"], fix["text"])])
            answered = [diagnostic(note, file.text, file.path)]
            actions.append(lsp.CodeAction(fix["label"], quick_fix, answered, is_preferred=True, edit=edit))
    commands = [("Renumber the proofs", _RENUMBER, lsp.CodeActionKind.Source)]
    if any(note["code"] == "gap" for note in notes):
        commands.insert(0, ("Hide the hints" if file.hints else "Show a hint", _HINTS, quick_fix))
    for title, name, kind in commands:
        actions.append(
            lsp.CodeAction(title, kind, command=lsp.Command(title=title, command=name, arguments=[file.uri]))
        )
    only = params.context.only
    return [action for action in actions if not only or action.kind in only]


async def _renumber(ls: Server, uri: str) -> None:
    try:
        if (file := ls.files.get(uri)) and (new := await ls.ask(file, partial(editor.renumber, file.text.typed))):
            await ls.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(ls.edit(file, file.text.edits_to(new))))
    except CilogicError as error:
        ls.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, f"Nothing was renumbered: {error}"))


def _toggle_hints(ls: Server, uri: str) -> None:
    if file := ls.files.get(uri):
        file.hints = not file.hints
        ls.check(file)


def serve(seconds: float, mebibytes: int) -> None:
    """Until the editor says `exit`, or closes the pipe."""
    server = Server(Limits(seconds, mebibytes).checked())
    server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_saved)
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["="]))(_complete)
    server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)(_actions)
    server.command(_RENUMBER)(_renumber)
    server.command(_HINTS)(_toggle_hints)
    # Python would wait for the thread that reads the input. Nothing is lost, and each worker ends with its pipe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        server.start_io()
    finally:
        for background in (server.quick, server.words, server.full):
            background.close()
