/** Why a call to the server failed. Only one that was `refused` is known to have had no effect. */
export class Failure extends Error {
  constructor(readonly kind: "offline" | "signed-out" | "refused", message: string) {
    super(message);
  }
}
