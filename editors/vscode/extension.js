const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("rulenerc").get("command");
  client = new LanguageClient("rulenerc", { command, args: ["lsp"] }, { documentSelector: [{ language: "rulenerc" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
