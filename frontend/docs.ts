/** The API page: Swagger UI, calling with a short-lived token of the chosen account. */

interface Outgoing {
  loadSpec?: boolean;
  headers: Record<string, string>;
}

interface System {
  React: { createElement(tag: string, props: object | null, ...children: unknown[]): unknown };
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

/** Descriptions are written by authors, and Swagger UI would render them as Markdown, with links, forms and images. */
function plainDescriptions({ React: { createElement } }: System) {
  const Markdown = ({ source }: { source?: unknown }) => {
    const parts = String(source ?? "").split(/`([^`]+)`/);
    const text = parts.map((part, n) => n % 2 ? createElement("code", null, part) : part);
    return createElement("div", { className: "renderedMarkdown" }, createElement("p", { className: "lines" }, ...text));
  };
  return { wrapComponents: { Markdown: () => Markdown } };
}

// Swagger UI leaves the body's field unnamed, and its scrolling samples out of the keyboard's reach.
new MutationObserver(() => {
  for (const field of target.querySelectorAll("textarea:not([aria-label])")) field.ariaLabel = "Request body";
  for (const sample of target.querySelectorAll<HTMLElement>("pre:not([tabindex])")) sample.tabIndex = 0;
}).observe(target, { childList: true, subtree: true });

SwaggerUIBundle({
  plugins: [plainDescriptions],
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
