/** A FEEL editor with highlighting and completion. */

import { feel, keywordCompletions } from "@bpmn-io/lang-feel";
import { acceptCompletion, autocompletion, completeFromList, ifNotIn } from "@codemirror/autocomplete";
import { standardKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import { TYPED, typed } from "../model/parsed.ts";
import { nonce, page } from "../sync/server.ts";
import { useLocalText } from "./hooks.ts";

interface Props {
  label: string;
  value: string;
  names: string[];
  onInput(text: string): void;
  /** With it, Enter and Escape end the edit, and Alt+Enter breaks the line. */
  onEnd?(how: "enter" | "escape" | "blur"): void;
  tests?: boolean;
  prose?: boolean;
  hint?: string;
  /** The characters at fault. */
  span?: [number, number];
}

const fromOutside = Annotation.define<boolean>();

export function Formula(props: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const settings = useRef(new Compartment()).current!;
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    view.current = new EditorView({
      parent: host.current!,
      extensions: [constant(() => latest.current!), settings.of([])],
    });
    return () => view.current!.destroy();
  }, []);

  useLayoutEffect(() => {
    const { state } = view.current!;
    const differs = state.doc.toString() !== props.value;
    const changes = state.changes(differs ? { from: 0, to: state.doc.length, insert: props.value } : []);
    const effects = settings.reconfigure(variable(props, changes.newLength));
    view.current!.dispatch({ changes, effects, annotations: fromOutside.of(true) });
  }, [props.value, props.label, props.tests, props.prose, `${props.span}`, `${props.names}`]);

  return <div class="formula" ref={host} />;
}

/** A formula in the document. It may be written as in Excel, and shows as its FEEL once the field is left. */
export function TypedFormula({ value, span, onInput, ...props }: Props) {
  const [own, setOwn] = useLocalText<string>();
  const text = own ?? value.replace(TYPED, "");
  return (
    <div onFocusOut={() => setOwn(undefined)}>
      <Formula
        {...props}
        value={text}
        span={text === value ? span : undefined}
        onInput={(text) => (setOwn(text), onInput(typed(text)))}
      />
    </div>
  );
}

function constant(props: () => Props): Extension {
  const end = (how: "enter" | "escape") => () => (props().onEnd?.(how), Boolean(props().onEnd));
  const completions = ifNotIn(["StringLiteral"], (context) =>
    props().prose ? null : completeFromList([
      ...props().names.map((label) => ({ label, type: "variable", boost: 1 })),
      ...page.functions.map((label) => ({ label, type: "function", apply: `${label}(` })),
    ])(context));
  return [
    EditorView.cspNonce.of(nonce),
    EditorView.lineWrapping,
    syntaxHighlighting(classHighlighter),
    bracketMatching(),
    // Nothing is chosen until an arrow key says so: Enter after `gold` must not turn it into a function's name.
    autocompletion({ override: [completions, ...keywordCompletions], icons: false, selectOnOpen: false }),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "Enter", run: end("enter") },
      { key: "Escape", run: end("escape") },
      { key: "Alt-Enter", run: (view) => (view.dispatch(view.state.replaceSelection("\n")), true) },
      ...standardKeymap,
    ]),
    EditorView.domEventHandlers({ blur: () => props().onEnd?.("blur") }),
    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((t) => t.annotation(fromOutside))) props().onInput(state.doc.toString());
    }),
  ];
}

function variable({ label, names, tests, prose, hint, span }: Props, length: number): Extension {
  const context = Object.fromEntries(names.map((name) => [name, null]));
  const [from, to] = (span ?? [0, 0]).map((at) => Math.min(at, length));
  return [
    prose ? [] : feel({ dialect: tests ? "unaryTests" : "expression", context }),
    EditorState.readOnly.of(page.readonly),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    placeholder(hint ?? ""),
    from < to ? EditorView.decorations.of(Decoration.set(Decoration.mark({ class: "at-fault" }).range(from, to))) : [],
  ];
}
