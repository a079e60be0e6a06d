"""Speaks to `cilogic lsp` as an editor does."""

import json
import os
import subprocess
import sys
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

ROOT = Path(__file__).parents[2]
PATIENCE = 120


class Editor:
    def __init__(self, folder):
        command, pipe = [sys.executable, "-m", "cilogic", "lsp"], subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | {"PYTHONPATH": str(ROOT)})
        self.messages, self.count, self.folder = SimpleQueue(), 0, folder
        self.uri = (folder / "my proof.cil").as_uri()
        Thread(target=self.listen, daemon=True).start()
        self.ask("initialize", capabilities={}, processId=None, rootUri=None)
        self.send("initialized")
        self.send("textDocument/didOpen", textDocument={"uri": self.uri, "languageId": "cil", "version": 0, "text": ""})

    def close(self):
        """The server's exit status."""
        self.ask("shutdown")
        self.send("exit")
        return self.server.wait(PATIENCE)

    def listen(self):
        while header := self.server.stdout.readline():
            while self.server.stdout.readline().strip():
                pass
            self.messages.put(json.loads(self.server.stdout.read(int(header.split(b":")[1]))))

    def write(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def send(self, method, **params):
        self.write(method=method, params=params)

    def wait(self, is_awaited):
        while not is_awaited(message := self.messages.get(timeout=PATIENCE)):
            pass
        return message

    def ask(self, method, **params):
        self.count += 1
        self.write(id=self.count, method=method, params=params)
        return self.wait(lambda message: message.get("id") == self.count)["result"]

    def about(self, method, **params):
        return self.ask(f"textDocument/{method}", textDocument={"uri": self.uri}, **params)

    def change(self, text):
        self.count += 1
        self.version = self.count
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def type(self, text):
        self.change(text)
        return self.diagnostics()

    def diagnostics(self):
        return self.wait(lambda message: message.get("params", {}).get("version") == self.version)["params"][
            "diagnostics"
        ]

    def actions(self, line):
        here = {"line": line, "character": 0}
        return self.about("codeAction", range={"start": here, "end": here}, context={"diagnostics": []})

    def run(self, command):
        self.write(id="command", method="workspace/executeCommand", params=command)
