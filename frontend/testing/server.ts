/** The server's part in saving, in memory. decisions/editor/saving.py is the real one. */

import type { Definitions, Delta } from "../api.gen.ts";
import type { Wire } from "../model/document.ts";
import { apply } from "../sync/delta.ts";
import type { Reply, Stamp } from "../sync/replica.ts";

interface Save extends Stamp {
  id: string;
  change: Delta;
}

export class Server {
  /** The first made revision 2. */
  private saves: { id?: string; change?: Delta }[] = [];

  constructor(public document: Wire) {}

  get stamp(): Stamp {
    return stampOf(this.saves.length + 1);
  }

  /** As an upload does, which leaves no change for editors to fetch. */
  replace(document: Wire): void {
    this.document = document;
    this.saves.push({});
  }

  answer(path: string, sent: unknown): unknown {
    const body = sent && JSON.parse(JSON.stringify(sent));
    const reply = path === "feel"
      ? { texts: body.items.map(({ text }: { text: string }) => `"${text}"`) }
      : body
      ? this.save(body)
      : this.news(Number(new URLSearchParams(path.split("?")[1]).get("revision")));
    return structuredClone(reply);
  }

  private save({ revision, id, change }: Save): Reply {
    if (revision !== this.stamp.revision) {
      return this.saves[revision - 1]?.id === id ? stampOf(revision + 1) : this.news(revision);
    }
    const withKeys = JSON.stringify(apply(this.document, change));
    this.document = JSON.parse(withKeys, (name, value) => name === "key" ? undefined : value);
    this.saves.push({ id, change });
    return this.stamp;
  }

  private news(revision: number): Reply {
    if (revision === this.stamp.revision) return this.stamp;
    const changes = this.saves.slice(revision - 1).map(({ change }) => change!);
    return revision && changes.every(Boolean)
      ? { ...this.stamp, changes }
      : { ...this.stamp, document: this.document as Definitions };
  }
}

const stampOf = (revision: number) => ({ revision, digest: `digest${revision}` });
