/** The TextMate grammar, run by the library that VS Code uses. */

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import * as oniguruma from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR = require.resolve("../syntax/lore.tmLanguage.json");
const ENGINE = require.resolve("vscode-oniguruma/release/onig.wasm");

const registry = new Registry({
  onigLib: oniguruma.loadWASM(readFileSync(ENGINE)).then(() => oniguruma),
  loadGrammar: async () => parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR),
});

/** `«»` marks exactly the text that has the scope. */
async function check(scope: string, ...marked: string[]): Promise<void> {
  const grammar = (await registry.loadGrammar("source.lore"))!;
  let stack = INITIAL;
  const found = marked.map((expected) => {
    const line = expected.replace(/[«»]/g, "");
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    const pieces = tokens.map(({ startIndex, endIndex, scopes }) => {
      const text = line.slice(startIndex, endIndex);
      return scopes.at(-1)?.startsWith(scope) ? `«${text}»` : text;
    });
    return pieces.join("");
  });
  expect(found).toEqual(marked);
}

test("a keyword is one only where the language takes one", () =>
  check(
    "keyword.control",
    '«use» "as.csv" case=as «as» +',
    "+ task learn plan-b # spec",
    "  during pass",
    "+ @late «plan» monday:",
    "  «objects» t1: truck",
    "# a comment does not end the plan",
    "  «during» get-to(t1):",
    "    «pass»",
    "    pass-on(t1)",
    "«method» m0(?t: truck):",
    "  «task» get-to(?t)",
  ));

test("temporal operators stand in formulas alone", () =>
  check(
    "keyword.operator.wordlike",
    'spec G: «G»(Go -> «XF» a-F «U» at(F) | "F")',
    "  & «X[!]» F-16",
    "+ G F {U}",
  ));

test("labels, holes, types and comments", async () => {
  await check("markup", "«+» a", "«-» pick-up", "«?» a", 'use "a" as «-»', "mine ?a -> b");
  await check("variable.parameter", "learn G(«??é» -> at(«?b»))", "?a", "task t(«?x»: y):");
  await check("entity.name.type", "«@night» late: a", "task t(?x: «y»):", "types a, b: «c»");
  await check("comment", '+ "a # \\" b" «# "c"»', "learn max-size=8«# x»");
});
