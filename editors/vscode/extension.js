// Starts mdl-frag-lsp, and starts it anew when its settings change.
'use strict';

const vscode = require('vscode');
const {LanguageClient} = require('vscode-languageclient/node');

/** @type {LanguageClient | undefined} */
let client;
/** Starts and stops wait for each other. */
let lastChange = Promise.resolve();

async function stop() {
  if (client?.isRunning()) await client.dispose();
  client = undefined;
}

/** @param {vscode.FileSystemWatcher} fileEvents */
async function start(fileEvents) {
  const settings = vscode.workspace.getConfiguration('mdl-frag');
  const command = settings.get('server', '');
  if (command === '') return;
  client = new LanguageClient('mdl-frag', 'mdl-frag', {command}, {
    documentSelector:
        ['file', 'untitled'].flatMap((scheme) => ['fa', 'medley'].map((language) => ({scheme, language}))),
    initializationOptions: {includeFolders: settings.get('includeFolders'), macros: settings.get('macros')},
    synchronize: {fileEvents},
  });
  await client.start();
}

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  // The C++ is watched since it says what a left-out import takes.
  const watcher = vscode.workspace.createFileSystemWatcher('**/*.{fa,mdl,cpp,cc,cxx,hpp,h}');
  const restart = () => {
    lastChange = lastChange.then(stop).then(() => start(watcher)).catch((error) => {
      vscode.window.showWarningMessage(`mdl-frag-lsp did not start; see the setting mdl-frag.server. ${error}`);
    });
  };
  context.subscriptions.push(watcher, vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration('mdl-frag')) restart();
  }));
  restart();
};

exports.deactivate = () => lastChange.then(stop);
