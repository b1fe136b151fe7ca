// Keeps the official MessageProcessor in step with a folded surface. It is given only what changed
// and only what it can take, so typed text survives and one bad component costs only itself.

import type { ReactComponentImplementation } from "@a2ui/react/v0_9";
import {
  type A2uiClientAction,
  type A2uiMessage,
  formatZodIssue,
  MessageProcessor,
  type SurfaceModel,
} from "@a2ui/web_core/v0_9";
import { childOf, differences, equal, type JsonObject, textOf, valueAt } from "@/model/json";
import type { Component, Surface, Write } from "@/model/surface";
import { CATALOGS } from "./catalog";
import { excessOf, referencesOf } from "./limits";
import { awaited, undrawable } from "./stand-ins";

const MAX_REPORTS = 5;
/** Past this many writes in one frame, comparing the data is cheaper than replaying them. */
const MAX_REPLAYED_WRITES = 32;

interface Options {
  readonly isConfirmation: boolean;
  /** `dataModel` is given when the surface asked for it with `sendDataModel`. */
  readonly onAction: (action: A2uiClientAction, dataModel: unknown) => void;
  readonly onError: (error: JsonObject) => void;
}

export class SurfaceHost {
  readonly catalogId: string;
  /** Absent when the catalog is unknown. */
  readonly model: SurfaceModel<ReactComponentImplementation> | undefined;
  readonly #processor: MessageProcessor<ReactComponentImplementation>;
  readonly #options: Options;
  readonly #surfaceId: string;
  readonly #reported = new Set<string>();
  #shown: Surface;

  constructor(surface: Surface, options: Options) {
    const { id: surfaceId, catalogId } = surface;
    this.catalogId = catalogId;
    this.#surfaceId = surfaceId;
    this.#options = options;
    this.#shown = { ...surface, components: new Map(), data: undefined, lastWrite: { path: "/" } };
    this.#processor = new MessageProcessor(CATALOGS, (action) => {
      options.onAction(
        action,
        this.#shown.sendDataModel ? this.model?.dataModel.get("/") : undefined,
      );
    });
    if (CATALOGS.some(({ id }) => id === catalogId)) {
      this.#process({ version: "v0.9", createSurface: { surfaceId, catalogId } });
    }
    this.model = this.#processor.model.getSurface(surfaceId);
    this.model?.onError.subscribe((error: JsonObject) => {
      // A check on a field that is still empty raises one of these, and that is nobody's fault.
      if (error.code !== "EXPRESSION_ERROR") this.report(textOf(error.code), textOf(error.message));
    });
  }

  /** Brings the drawing up to date, or returns why the surface cannot be drawn. */
  sync(surface: Surface): string | undefined {
    if (surface === this.#shown) return undefined;
    const refusal = this.#apply(surface);
    if (refusal) this.report("SURFACE_REFUSED", `The surface ${refusal}`);
    if (surface.problem) this.report("MESSAGE_DROPPED", surface.problem);
    return refusal;
  }

  report(code: string, message: string) {
    if (this.#reported.has(message) || this.#reported.size >= MAX_REPORTS) return;
    this.#reported.add(message);
    this.#options.onError({ code, surfaceId: this.#surfaceId, message: message.slice(0, 300) });
  }

  #apply(surface: Surface) {
    if (!this.model) return `uses the catalog ${this.catalogId}, which this page does not have.`;
    const { catalog } = this.model;
    const excess = excessOf(surface, catalog);
    if (excess) return excess;
    const { components } = this.#shown;
    try {
      // The data goes first, and the old tree must not meet data that would make it huge.
      if (
        components !== surface.components &&
        excessOf({ components, data: surface.data }, catalog)
      ) {
        this.#put([awaited("root")]);
        this.#shown = { ...this.#shown, components: new Map() };
      }
      this.#syncData(surface);
      this.#syncComponents(surface, this.model);
    } catch (error) {
      return `could not be drawn: ${(error as Error).message}`;
    }
    this.#shown = surface;
    return undefined;
  }

  #syncData({ data, lastWrite }: Surface) {
    // A settled confirmation shows what ran, whatever was typed into it here.
    const isSettled = this.#options.isConfirmation && childOf(data, "status") !== "pending";
    const paths = isSettled
      ? ["/"]
      : (writesSince(this.#shown.lastWrite, lastWrite) ?? differences(this.#shown.data, data));
    for (const path of paths.length > MAX_REPLAYED_WRITES ? outermost(paths) : paths) {
      // The processor changes its data in place as the person types, so it gets a copy.
      const value = structuredClone(valueAt(data, path));
      this.#process({
        version: "v0.9",
        updateDataModel: { surfaceId: this.#surfaceId, path, value },
      });
    }
  }

  #syncComponents({ components }: Surface, model: SurfaceModel<ReactComponentImplementation>) {
    const before = this.#shown.components;
    if (components === before) return;
    const changed = [...components.values()].filter((next) => !equal(before.get(next.id), next));
    const absent = [
      "root",
      ...before.keys(),
      ...changed.flatMap((item) => referencesOf(item, model.catalog).map(({ id }) => id)),
    ].filter((id) => id && !components.has(id));
    // The renderer keeps a property that an update leaves out, unless the type changes in between.
    const narrowed = changed
      .filter((next) => Object.keys(before.get(next.id) ?? {}).some((key) => !(key in next)))
      .map(({ id }) => id);
    this.#put([...new Set([...absent, ...narrowed])].map(awaited));
    this.#put(changed.filter(({ id }) => id).map((item) => this.#drawable(item, model)));
  }

  #drawable(item: Component, { catalog }: SurfaceModel<ReactComponentImplementation>): Component {
    const { id, component: type, ...properties } = item;
    const api = catalog.components.get(type);
    const issue = api?.schema.safeParse(properties).error?.issues[0];
    if (api && !issue) return item;
    const why = issue
      ? `is not valid: ${formatZodIssue(issue)}`
      : "is not a component of this catalog.";
    this.report(issue ? "INVALID_COMPONENT" : "UNKNOWN_COMPONENT", `${type} (${id}) ${why}`);
    return undrawable(id, type, why);
  }

  #put(components: Component[]) {
    this.#process({
      version: "v0.9",
      updateComponents: { surfaceId: this.#surfaceId, components },
    });
  }

  #process(message: A2uiMessage) {
    this.#processor.processMessages([message]);
  }
}

/** The paths written between two points of one chain, oldest first. */
function writesSince(shown: Write, last: Write): string[] | undefined {
  const paths: string[] = [];
  for (let write: Write | undefined = last; write; write = write.previous) {
    if (write === shown) return [...new Set(paths.reverse())];
    if (paths.push(write.path) > MAX_REPLAYED_WRITES) break;
  }
  return undefined;
}

/** Replaces the many changes inside a list, such as a table's rows, by the list. */
function outermost(paths: string[]) {
  return new Set(paths.map((path) => path.replace(/\/\d+(\/.*)?$/, "") || "/"));
}
