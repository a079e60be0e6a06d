// Starts `cilogic lsp`, which does all the work.

const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SERVER_COMMANDS = { "cilogic.renumberProofs": "cilogic.renumber", "cilogic.toggleHints": "cilogic.hints" };
let client;

exports.activate = async (context) => {
  const command = workspace.getConfiguration("cilogic").get("path");
  const loaded = workspace.createFileSystemWatcher("**/*.{cil,bif,net,xml,xmlbif,xdsl,uai,gz}");
  const options = { documentSelector: [{ language: "cilogic" }], synchronize: { fileEvents: loaded } };
  client = new LanguageClient("cilogic", { command, args: ["lsp"] }, options);
  context.subscriptions.push(loaded);
  for (const [name, onServer] of Object.entries(SERVER_COMMANDS)) {
    const run = () => commands.executeCommand(onServer, window.activeTextEditor?.document.uri.toString() ?? "");
    context.subscriptions.push(commands.registerCommand(name, run));
  }
  try {
    await client.start();
  } catch {
    window.showErrorMessage(`"${command} lsp" did not start. Install cilogic, or give its place in the setting cilogic.path.`);
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
