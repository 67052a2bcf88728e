import { useEffect, useState } from "preact/hooks";
import { ApiError, request } from "../api/client";
import type { Answer, Options, Route } from "../api/routes";
import { type Discardable, useDraft } from "./drafts";

/** A field that was changed: its text now, and the API's value for it when the typing began. */
interface Edit {
  text: string;
  loaded: unknown;
}

/** What someone else has saved in a field that was changed here too. */
export interface Clash {
  stored: string;
  takeStored(): void;
}

interface FormOptions<Values> {
  /** Names the draft. It must differ for each row. */
  draft: string;
  /** The row as the API gave it, or the first values of a new one. */
  row: NoInfer<{ [Field in keyof Values]?: unknown }>;
  /** Each field by the API's name, with the function that turns its text into the API's value. */
  fields: { [Field in keyof Values]: (text: string) => Values[Field] };
}

type PathOf<R> = Options<"PATCH", R> extends { path: infer Values } ? Values : never;

export interface Form<Values> extends Discardable {
  isEdited: boolean;
  /** The props of a field's control. */
  bind(name: keyof Values): { value: string; onValue(text: string): void; clash?: Clash };
  /** Every field, to create a row with. */
  values(): Values;
  /** Saves the changed fields alone. `unkept` adds what must never be in a draft, such as a secret. */
  patch<R extends Route<"PATCH">>(
    route: R,
    path: PathOf<R>,
    unkept?: object,
  ): Promise<Answer<"PATCH", R>>;
}

export function asTags(text: string): string[] {
  return [...new Set(text.split(",").map((tag) => tag.trim()))].filter(Boolean);
}

function asText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

/**
 * The fields of a form that edits a row. What is typed is kept as a draft, only what was changed is
 * saved, and a field that someone else has changed too shows both values before it is overwritten.
 */
export function useForm<Values>(options: FormOptions<Values>): Form<Values> {
  type Name = keyof Values;
  const { fields } = options;
  const draft = useDraft<Partial<Record<Name, Edit>>>(options.draft, {});
  // The stored values that a refused save has shown. Saving again overwrites them knowingly.
  const [shown, setShown] = useState<{ [Field in Name]?: unknown }>({});
  // What the server has said since `options.row` was read.
  const [known, setKnown] = useState<{ row: object; values: object }>();
  const row = { ...options.row, ...(known?.row === options.row ? known.values : {}) };
  const names = Object.keys(fields) as Name[];
  const textOf = (name: Name) => draft.value[name]?.text ?? asText(row[name]);

  useEffect(() => setShown({}), [options.draft]);

  function change(name: Name, edit?: Edit) {
    draft.set((edits) => ({ ...edits, [name]: edit }));
  }

  function type(name: Name, text: string) {
    const { loaded } = draft.value[name] ?? { loaded: row[name] ?? null };
    change(name, text === asText(loaded) && !(name in shown) ? undefined : { text, loaded });
  }

  function takeStored(name: Name) {
    change(name);
    setKnown({ row: options.row, values: { ...row, [name]: shown[name] } });
    setShown(({ [name]: _, ...others }) => others as typeof shown);
  }

  /** After a save, only what was typed while it was under way is still an edit. */
  function settle(saved: typeof row) {
    draft.set((edits) => {
      const newer = names.filter((name) => edits[name] && edits[name].text !== textOf(name));
      const entries = newer.map((name) => [name, { text: edits[name]?.text, loaded: saved[name] }]);
      return Object.fromEntries(entries);
    });
    setKnown({ row: options.row, values: saved });
    setShown({});
  }

  async function patch<R extends Route<"PATCH">>(route: R, path: PathOf<R>, unkept: object = {}) {
    const body: Record<PropertyKey, unknown> = { ...unkept };
    const loaded: Record<PropertyKey, unknown> = {};
    for (const name of names) {
      const edit = draft.value[name];
      if (!edit) continue;
      body[name] = fields[name](edit.text);
      loaded[name] = name in shown ? shown[name] : edit.loaded;
    }
    try {
      const options = { path, body: { ...body, loaded } } as unknown as Options<"PATCH", R>;
      const saved = await request("PATCH", route, options);
      settle(saved as typeof row);
      return saved;
    } catch (error) {
      if (error instanceof ApiError && error.code === "EDIT_CLASH") {
        setShown((before) => ({ ...before, ...error.details.stored }));
      }
      throw error;
    }
  }

  return {
    isRestored: draft.isRestored,
    isEdited: names.some((name) => draft.value[name]),
    discard() {
      draft.discard();
      setShown({});
    },
    bind: (name) => ({
      value: textOf(name),
      onValue: (text) => type(name, text),
      clash:
        name in shown
          ? { stored: asText(shown[name]), takeStored: () => takeStored(name) }
          : undefined,
    }),
    values: () =>
      Object.fromEntries(names.map((name) => [name, fields[name](textOf(name))])) as Values,
    patch,
  };
}
