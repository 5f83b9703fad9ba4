/** The API page: Swagger UI, calling with a short-lived token of the chosen account. */

interface Outgoing {
  loadSpec?: boolean;
  headers: Record<string, string>;
}

declare const SwaggerUIBundle: (options: Record<string, unknown>) => void;

const form = document.querySelector<HTMLFormElement>("#caller")!;
const choice = form.querySelector("select")!;
const target = document.querySelector<HTMLElement>("#operations")!;
const tokens = new Map<string, { token: string; until: number }>();

async function token(): Promise<string> {
  const known = tokens.get(choice.value);
  if (known && known.until > Date.now()) return known.token;
  const response = await fetch(choice.value, { method: "POST", body: new FormData(form), redirect: "error" });
  const made: { token: string; seconds: number } = await response.json();
  tokens.set(choice.value, { token: made.token, until: Date.now() + made.seconds * 900 });
  return made.token;
}

SwaggerUIBundle({
  domNode: target,
  url: target.dataset.document,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
  // Its highlighter sets inline styles, which the page's policy forbids.
  syntaxHighlight: false,
  async requestInterceptor(request: Outgoing): Promise<Outgoing> {
    if (!request.loadSpec) request.headers.Authorization = `Bearer ${await token()}`;
    return request;
  },
});
