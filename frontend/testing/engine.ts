/** The engine's real readers, for tests of what the page makes of their answers. `python` must be the project's. */

/// <reference lib="deno.ns" />

import type { Heading, ParsedText, Vocabulary } from "../api.gen.ts";
import { addParsed } from "../model/parsed.ts";

function run<T>(module: string, expression: string, given: unknown): T {
  const script = `import sys, msgspec; from dmn.plain.${module} import *; given = msgspec.json.decode(sys.argv[1]); ` +
    `sys.stdout.buffer.write(msgspec.json.encode(${expression}))`;
  const done = new Deno.Command("python", { args: ["-c", script, JSON.stringify(given)], stderr: "inherit" });
  return JSON.parse(new TextDecoder().decode(done.outputSync().stdout));
}

export function parse(...texts: string[]): void {
  addParsed(run<Record<string, ParsedText>>("parsed", "parse_texts(given)", texts));
}

export function readHeadings(texts: string[], vocabulary: Vocabulary): Heading[] {
  return run("headings", "[Vocabulary(**given[1]).read(text) for text in given[0]]", [texts, vocabulary]);
}
