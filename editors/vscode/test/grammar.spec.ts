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

test("a past operator is one only in an operator's place", () =>
  check(
    "keyword.operator.wordlike",
    "spec «G»(ship -> «O» pay) & «H»(!a «S» b) & «Y»[1,2] «Z» ON",
    "spec H «S» b & «H» S & GO & O(tank, 2) «T»[<=1h] T",
    "spec S «U» O per=id",
    "+ O S H",
  ));

test("bounds, durations, attributes and saved readings", async () => {
  await check("constant.numeric", "spec F[<=«1.5s»] a U[«2»,«5»] b", "+ a(n=«7», ip=1.2.x) «1h30m» b");
  await check("entity.other.attribute-name", '+ {a, «temp»=3} b(«"user id"»="a)")', "read «case»=req");
  await check("variable.parameter", "mine F[<=«?t»] «?a»");
  await check("keyword.control", "«read» gap=5m", '«event» login: "a <*>",', '    "b"', "+ read event");
});

test("labels, holes, types and comments", async () => {
  await check("markup", "«+» a", "«-» pick-up", "«?» a", 'use "a" as «-»', "mine ?a -> b");
  await check("variable.parameter", "learn G(«??é» -> at(«?b»))", "?a", "task t(«?x»: y):");
  await check("entity.name.type", "«@night» late: a", "task t(?x: «y»):", "types a, b: «c»");
  await check("comment", '+ "a # \\" b" «# "c"»', "learn max-size=8«# x»");
});
