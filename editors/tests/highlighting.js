// Both grammars against the samples, the samples against the parsers' words, and the grammars against each other.
//
// In a sample, «word» is a keyword and «class text» is of that class. Every other word is plain.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const {test} = require('node:test');
const {engines, textMateScopes, vimGroups} = require('./engines');

const root = path.join(__dirname, '../..');
/** @param {string} file */
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');

/** @param {string} text */
function wordsOf(text) {
  return text.split('\n').flatMap(
      (content, line) => [...content.matchAll(/[#$]*\w+|\$[{}]/g)].map(
          (word) => ({word: word[0], line, column: word.index ?? 0})));
}

/** @param {string} extension */
function sample(extension) {
  /** @type {string[][]} For each line, the class of each unit. */
  const classes = [];
  const lines = read(`editors/tests/sample${extension}.txt`).split('\n').map((line) => {
    const parts = [...line.matchAll(/«(?:(comment|string|number|macro|cpp) )?([^»]*)»|[^«]+/g)].map(
        (part) => ({text: part[2] ?? part[0], kind: part[2] === undefined ? 'plain' : part[1] ?? 'keyword'}));
    classes.push(parts.flatMap(({text, kind}) => Array(text.length).fill(kind)));
    return parts.map(({text}) => text).join('');
  });
  const text = lines.join('\n');
  const words = wordsOf(text);
  return {text, words, expected: words.map(({line, column}) => classes[line][column])};
}

/** @param {ReturnType<wordsOf>} words @param {string[]} found @param {string[]} expected */
function differences(words, found, expected) {
  return words.flatMap(
      ({word, line}, k) => found[k] === expected[k] ? [] : [`${line + 1}: ${word}: ${found[k]}, not ${expected[k]}`]);
}

for (const [name, engine] of Object.entries(engines)) {
  for (const extension of ['.fa', '.mdl']) {
    test(`${name} highlights the ${extension} sample`, async () => {
      const {text, words, expected} = sample(extension);
      assert.deepEqual(differences(words, await engine(text, extension, words), expected), []);
    });
  }
}

/**
 * The words in quotes, wherever `pattern` matches in the files.
 * @param {string[]} files @param {RegExp} pattern
 */
function quoted(files, pattern) {
  const found =
      files.flatMap((file) => read(file).match(pattern) ?? []).flatMap((text) => text.match(/(?<=")#*\w+(?=")/g) ?? []);
  assert.notEqual(found.length, 0, `${pattern} no longer finds the words of ${files}`);
  return found;
}
/** @param {string} file @param {string} name */
const table = (file, name) => quoted([file], new RegExp(`\\b${name}(\\[\\])? =[^;]*;`, 'g'));
/** @param {string} folder */
const sources = (folder) =>
    fs.readdirSync(path.join(root, folder)).filter((name) => name.endsWith('.cpp')).map((name) => `${folder}/${name}`);

test('the .fa sample has every word that the front end knows', () => {
  const known = [
    ...table('lang/text/lexer.cpp', 'kKeywords'),
    ...quoted(['lang/text/preprocessor.cpp'], /word == "#\S+"/g).filter((word) => word !== '#if' && word !== '#elif'),
    ...quoted(sources('lang/parse'), /\b(at|accept|expect|at_call_of)\("\S+?"/g).filter((word) => word !== 'DFArray'),
    ...table('lang/parse/vocabulary.hpp', 'kSpellings'),
    ...table('lang/parse/statement.cpp', 'kEffective'),
    ...table('lang/program/expression_checker.cpp', 'kBuiltInFunctions'),
    ...quoted(['lang/program/expression_checker.cpp', 'lang/check/reduction.cpp'], /(name|spelling) == "\w+"/g),
  ];
  const {words, expected} = sample('.fa');
  const shown = new Set(words.filter((_, k) => expected[k] === 'keyword').map(({word}) => word));
  assert.deepEqual(known.filter((word) => !shown.has(word)), []);
});

test('the .mdl sample has every word that the front end knows', () => {
  const known = [
    ...quoted(sources('lang/medley'), /\b(at_word|accept_word|expect_word|phrase)\([^(),]*"/g),
    ...table('lang/medley/parse_file.cpp', 'kTypeWords'),
    ...table('lang/medley/words.hpp', 'kOperators'),
    ...table('lang/medley/words.hpp', 'kDirections'),
    ...table('runtime/include/frag/detail/patterns.hpp', 'kOperations'),
  ];
  const {words, expected} = sample('.mdl');
  const shown =
      new Set(words.filter((_, k) => expected[k] === 'keyword').flatMap(({word}) => word.toLowerCase().split('_')));
  assert.deepEqual(known.filter((word) => !shown.has(word.toLowerCase())), []);
});

test('a C++ block is highlighted as C++', async () => {
  const text = 'C++ head ${{ return 1; $}}\nC++ head ${{\nreturn 1;\n$}}\nC++ head ${<END}\nreturn 1;\nEND';
  const returns = wordsOf(text).filter(({word}) => word === 'return');
  assert.equal(returns.length, 3);
  for (const scopes of await textMateScopes(text, '.fa', returns))
    assert.match(scopes, /keyword\.control\.return\.cpp/);
  for (const groups of vimGroups(text, '.fa', returns)) assert.match(groups, /cStatement/);
});

/** @param {string} folder @returns {string[]} */
function filesUnder(folder) {
  return fs.readdirSync(path.join(root, folder), {withFileTypes: true})
      .flatMap((entry) => entry.isDirectory() ? filesUnder(`${folder}/${entry.name}`) : [`${folder}/${entry.name}`]);
}

for (const extension of ['.fa', '.mdl']) {
  test(`the engines agree on every word of the ${extension} examples`, async () => {
    const files = ['examples', 'fragments/modules'].flatMap(filesUnder).filter((file) => file.endsWith(extension));
    const text = files.map(read).join('\n').replace(/^#!.*/gm, '');
    const words = wordsOf(text);
    assert.ok(words.length > 500);
    assert.deepEqual(
        differences(words, await engines.TextMate(text, extension, words), await engines.Vim(text, extension, words)),
        []);
  });
}
