"""The language server, and the extension that starts it in VS Code."""
