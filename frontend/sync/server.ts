/** What the page was opened with, and calls to the editor's views (decisions/editor/). */

import type { CsrfToken, Page } from "../api.gen.ts";
import { CallError } from "./call.ts";

export const root = document.getElementById("editor")!;
export const page: Page = JSON.parse(document.getElementById("editor-data")!.textContent);
export const nonce = document.querySelector<HTMLScriptElement>("#editor-script")!.nonce ?? "";

const TIMEOUT_MS = 60_000;

/** A GET or, with a body, a POST. Throws a `CallError`. */
export async function call<T>(path: string, body?: unknown): Promise<T> {
  let response = await send(path, body);
  if (response.status === 403 && body !== undefined) {
    // Signing in again changes the token that forms must carry.
    page.csrf = (await call<CsrfToken>("token")).csrf;
    response = await send(path, body);
  }
  if (response.type === "opaqueredirect" || response.status === 401) {
    throw new CallError("signed-out", "Your sign-in has lapsed.");
  }
  if (response.status === 403) throw new CallError("refused", "Your account may not change this rule set.");
  const reply = await response.json().catch(() => undefined);
  if (response.ok && reply !== undefined) return reply;
  if (response.ok || response.status >= 500) throw new CallError("offline", "The server did not answer properly.");
  throw new CallError("refused", reply?.detail ?? `The server refused this (${response.status}).`);
}

async function send(path: string, body: unknown): Promise<Response> {
  try {
    return await fetch(`${page.url}/${path}`, {
      method: body === undefined ? "GET" : "POST",
      body: body === undefined ? undefined : JSON.stringify(body),
      headers: { "Content-Type": "application/json", "X-CSRFToken": page.csrf, "X-Ruleset-Id": `${page.id}` },
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    throw new CallError("offline", "The server cannot be reached.");
  }
}
