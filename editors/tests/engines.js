// Highlights a text with VS Code's TextMate engine, or with Vim, and says in the same terms what each word has become.
'use strict';

const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const oniguruma = require('../vscode/node_modules/vscode-oniguruma');
const textmate = require('../vscode/node_modules/vscode-textmate');

/** @typedef {{line: number, column: number}} Place  Both count from 0, the column in units of UTF-16. */
/**
 * @typedef {(text: string, extension: string, places: Place[]) => Promise<string[]>} Engine  Gives each place's class.
 */

const editors = path.dirname(__dirname);
const extensionFolder = path.join(editors, 'vscode');
const packages = path.join(extensionFolder, 'node_modules');
/**
 * @type {{languages: {id: string, extensions: string[]}[], grammars: {language: string, scopeName: string, path:
 *     string}[]}}
 */
const contributes = JSON.parse(fs.readFileSync(path.join(extensionFolder, 'package.json'), 'utf8')).contributes;

/** The extension's grammars as its manifest lists them, and VS Code's own for C++. */
const grammarFiles =
    new Map(contributes.grammars.map((each) => [each.scopeName, path.join(extensionFolder, each.path)]));
grammarFiles.set('source.cpp', path.join(packages, 'tm-grammars/grammars/cpp.json'));

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(path.join(packages, 'vscode-oniguruma/release/onig.wasm')))
               .then(() => oniguruma),
  loadGrammar: async (scope) => {
    const file = grammarFiles.get(scope);
    return file ? textmate.parseRawGrammar(fs.readFileSync(file, 'utf8'), file) : null;
  },
});

/** @param {string} text @param {string} extension @param {Place[]} places @returns {Promise<string[]>} */
async function textMateScopes(text, extension, places) {
  const language = contributes.languages.find((each) => each.extensions.includes(extension))?.id;
  const grammar =
      await registry.loadGrammar(contributes.grammars.find((each) => each.language === language)?.scopeName ?? '');
  if (!grammar) throw new Error(`no grammar for ${extension}`);
  let state = textmate.INITIAL;
  const lines = text.split('\n').map((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens;
  });
  return places.map(({line, column}) => lines[line].find((token) => column < token.endIndex)?.scopes.join(' ') ?? '');
}

/** @param {string} text @param {string} extension @param {Place[]} places @returns {string[]} */
function vimGroups(text, extension, places) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'mdl-frag-vim-'));
  try {
    const lines = text.split('\n');
    const inBytes = places.map(({line, column}) => [line + 1, Buffer.byteLength(lines[line].slice(0, column)) + 1]);
    fs.writeFileSync(path.join(folder, 'text' + extension), text);
    fs.writeFileSync(path.join(folder, 'places'), JSON.stringify(inBytes));
    const stack = `{_, at -> join(map(synstack(at[0], at[1]), {_, id -> synIDattr(id, "name")}))}`;
    execFileSync(
        'vim',
        [
          '-es',
          '-N',
          '-u',
          'NONE',
          '-i',
          'NONE',
          '-n',
          '--cmd',
          'set encoding=utf-8 | let &runtimepath = $PLUGIN . \',\' . $VIMRUNTIME | syntax on',
          '-c',
          `call writefile(map(json_decode(readfile("places")[0]), ${stack}), "groups")`,
          '-c',
          'quit',
          'text' + extension,
        ],
        {cwd: folder, env: {...process.env, PLUGIN: path.join(editors, 'vim')}, timeout: 100000});
    return fs.readFileSync(path.join(folder, 'groups'), 'utf8').split('\n').slice(0, -1);
  } finally {
    fs.rmSync(folder, {recursive: true});
  }
}

/** Each class, with the TextMate scopes and the Vim groups that belong to it. The first that matches holds. */
const classes = /** @type {const} */ ([
  ['keyword', /keyword\.other\.embedded/, /faCppDelimiter/],
  ['cpp', /meta\.embedded\.block\.cpp/, /faCppBlock/],
  ['comment', / comment\./, /fragComment/],
  ['string', / string\./, /fragString/],
  ['number', / constant\.numeric/, /fragNumber/],
  ['macro', /\.preprocessor/, /fragMacro/],
  [
    'keyword', / (keyword\.(?!operator)|storage\.|support\.|constant\.language)/,
    /frag(Keyword|Type|BuiltIn|Directive)|faRecommendation$/
  ],
]);

/** @param {string[]} stacks @param {1 | 2} engine */
const classify = (stacks, engine) =>
    stacks.map((stack) => classes.find((row) => row[engine].test(stack))?.[0] ?? 'plain');

/** @type {Record<string, Engine>} */
const engines = {
  TextMate: async (text, extension, places) => classify(await textMateScopes(text, extension, places), 1),
  Vim: async (text, extension, places) => classify(vimGroups(text, extension, places), 2),
};

module.exports = {
  engines,
  textMateScopes,
  vimGroups
};
