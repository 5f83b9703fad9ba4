/** A GET or, with a body, a POST, to one of the editor's views. Throws a `CallError`. */
export type Call = <T>(path: string, body?: unknown) => Promise<T>;

/** Why a call to the server failed. Only one that was `refused` is known to have had no effect. */
export class CallError extends Error {
  constructor(readonly kind: "offline" | "signed-out" | "refused", message: string) {
    super(message);
  }
}
