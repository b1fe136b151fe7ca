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
import {
  childOf,
  copyOf,
  differences,
  equal,
  type JsonObject,
  textOf,
  valueAt,
  withValue,
} from "@/model/json";
import { OWN_PREFIX } from "@/model/names";
import type { Component, Surface, SurfaceMessage, Write } from "@/model/surface";
import { CATALOGS } from "./catalog";
import { paged } from "./paged";
import { awaited, undrawable } from "./stand-ins";
import { measure, referencesOf, type Tree } from "./tree";

const MAX_REPORTS = 5;
/** How many components the processor is given between two looks at the clock. */
const BATCH = 20;
/** Past this many writes in one frame, the processor is told of the lists that they are in. */
const FEW_WRITES = 32;

type Model = SurfaceModel<ReactComponentImplementation>;

interface Options {
  readonly isConfirmation: boolean;
  /** `dataModel` is given when the surface asked for it with `sendDataModel`. */
  readonly onAction: (action: A2uiClientAction, dataModel: unknown) => void;
  readonly onError: (error: JsonObject) => void;
}

export class SurfaceHost {
  readonly catalogId: string;
  /** Absent when the catalog is unknown. */
  readonly model: Model | undefined;
  readonly #processor: MessageProcessor<ReactComponentImplementation>;
  readonly #options: Options;
  readonly #reported = new Set<string>();
  /** What the processor holds of the surface's components. */
  readonly #given = new Map<string, { item: Component; pageSize?: number }>();
  /** What it has yet to be given to match `#shown`. The next one is last. */
  #queue: Component[] = [];
  #tree: Tree = { pageSizes: new Map(), lengths: new Map() };
  #shown: Surface;

  constructor(surface: Surface, options: Options) {
    const { id: surfaceId, catalogId } = surface;
    this.catalogId = catalogId;
    this.#options = options;
    this.#shown = { ...surface, components: new Map(), data: undefined, lastWrite: { path: "/" } };
    this.#processor = new MessageProcessor(CATALOGS, (action) => {
      options.onAction(
        action,
        this.#shown.sendDataModel ? this.model?.dataModel.get("/") : undefined,
      );
    });
    if (CATALOGS.some(({ id }) => id === catalogId)) {
      this.#process({ createSurface: { surfaceId, catalogId, sendDataModel: false } });
    }
    this.model = this.#processor.model.getSurface(surfaceId);
    this.model?.onError.subscribe((error: JsonObject) => {
      // A check on a field that is still empty raises one of these, and that is nobody's fault.
      if (error.code !== "EXPRESSION_ERROR") this.report(textOf(error.code), textOf(error.message));
    });
  }

  /** Whether the last `sync` ran out of time, so that another is needed. */
  get isBehind() {
    return this.#queue.length > 0;
  }

  /**
   * Brings the drawing up to date, or as far as it gets in about `ms`. Returns why the surface cannot
   * be drawn, if it cannot. A confirmation is always drawn whole.
   */
  sync(surface: Surface, ms = Infinity): string | undefined {
    const refusal = this.#apply(surface, this.#options.isConfirmation ? Infinity : ms);
    if (refusal) {
      this.#queue = [];
      this.report("SURFACE_REFUSED", `The surface ${refusal}`);
    }
    if (surface.problem) this.report("MESSAGE_DROPPED", surface.problem);
    return refusal;
  }

  report(code: string, message: string) {
    if (this.#reported.has(message) || this.#reported.size >= MAX_REPORTS) return;
    this.#reported.add(message);
    this.#options.onError({ code, surfaceId: this.#shown.id, message: message.slice(0, 300) });
  }

  #apply(surface: Surface, ms: number) {
    const { model } = this;
    if (!model) return `uses the catalog ${this.catalogId}, which this page does not have.`;
    try {
      const excess = surface !== this.#shown && this.#aimAt(surface, model);
      if (excess) return excess;
      const deadline = performance.now() + ms;
      while (this.isBehind) {
        this.#give(this.#queue.splice(-BATCH).reverse(), model);
        if (performance.now() >= deadline) break;
      }
    } catch (error) {
      return `could not be drawn: ${(error as Error).message}`;
    }
    return undefined;
  }

  /** Updates the data and queues the components that differ, unless the surface is past a limit. */
  #aimAt(surface: Surface, model: Model) {
    const { components, data } = surface;
    const tree = this.#measure(surface, model);
    if (tree.excess) return tree.excess;
    if (data !== this.#shown.data) this.#makeRoomFor(data, model);
    this.#tree = tree;
    this.#syncData(surface, model);
    this.#shown = surface;

    this.#standIn([...this.#given.keys()].filter((id) => !components.has(id)));
    if (!components.has("root")) this.#standIn(["root"]);
    const changed = [...components.values()].filter((item) => {
      const given = this.#given.get(item.id);
      return (
        item.id && !(given?.pageSize === tree.pageSizes.get(item.id) && equal(given?.item, item))
      );
    });
    // What nothing on show refers to goes first, so the drawing never names a child that is not there.
    const isOnShow = ({ id }: Component) => id === "root" || model.componentsModel.get(id);
    this.#queue = [
      ...changed.filter((item) => !isOnShow(item)),
      ...changed.filter(isOnShow),
    ].reverse();
    return undefined;
  }

  /** The data goes first, and the old tree must not meet data that would make it huge. */
  #makeRoomFor(data: unknown, model: Model) {
    const components = new Map([...this.#given].map(([id, { item }]) => [id, item]));
    const { excess, pageSizes } = this.#measure({ components, data }, model);
    const outgrown = [...pageSizes].filter(([id, size]) => this.#given.get(id)?.pageSize !== size);
    this.#standIn(excess ? ["root"] : outgrown.map(([id]) => id));
  }

  #measure(surface: Pick<Surface, "components" | "data">, { catalog }: Model): Tree {
    const tree = measure(surface, catalog, this.#tree);
    return this.#options.isConfirmation ? { ...tree, pageSizes: new Map() } : tree;
  }

  #syncData({ data, lastWrite }: Surface, model: Model) {
    // A settled confirmation shows what ran, whatever was typed into it here.
    const isSettled = this.#options.isConfirmation && childOf(data, "status") !== "pending";
    const paths = isSettled
      ? ["/"]
      : (writesSince(this.#shown.lastWrite, lastWrite) ?? differences(this.#shown.data, data));
    // The processor changes its data in place as the person types, so it gets copies.
    const fresh = new WeakSet<object>();
    const next = paths.reduce<unknown>(
      (typed, path) => withValue(typed, path, copyOf(valueAt(data, path)), fresh),
      model.dataModel.get("/"),
    );
    for (const path of paths.length > FEW_WRITES ? outermost(paths) : paths) {
      const value = valueAt(next, path);
      this.#process({ updateDataModel: { surfaceId: this.#shown.id, path, value } });
    }
  }

  #give(items: Component[], model: Model) {
    const absent = items
      .flatMap((item) => referencesOf(item, model.catalog).map(({ id }) => id))
      .filter((id) => id && !this.#shown.components.has(id) && !model.componentsModel.get(id));
    // The renderer keeps a property that an update leaves out, unless the type changes in between.
    const narrowed = items
      .filter((item) =>
        Object.keys(this.#given.get(item.id)?.item ?? {}).some((key) => !(key in item)),
      )
      .map(({ id }) => id);
    this.#standIn([...absent, ...narrowed]);
    this.#put(items.map((item) => this.#drawable(item, model)));
    for (const item of items)
      this.#given.set(item.id, { item, pageSize: this.#tree.pageSizes.get(item.id) });
  }

  #drawable(item: Component, { catalog }: Model): Component {
    const { id, component: type, ...properties } = item;
    const api = type.startsWith(OWN_PREFIX) ? undefined : catalog.components.get(type);
    const issue = api?.schema.safeParse(properties).error?.issues[0];
    const pageSize = this.#tree.pageSizes.get(id);
    if (api && !issue) return pageSize ? paged(item, pageSize) : item;
    const why = issue
      ? `is not valid: ${formatZodIssue(issue)}`
      : "is not a component of this catalog.";
    this.report(issue ? "INVALID_COMPONENT" : "UNKNOWN_COMPONENT", `${type} (${id}) ${why}`);
    return undrawable(id, type, why);
  }

  #standIn(ids: string[]) {
    this.#put(ids.map(awaited));
    for (const id of ids) this.#given.delete(id);
  }

  #put(components: Component[]) {
    this.#process({ updateComponents: { surfaceId: this.#shown.id, components } });
  }

  #process(message: SurfaceMessage) {
    this.#processor.processMessages([{ version: "v0.9", ...message } as A2uiMessage]);
  }
}

/** The paths written between two points of one chain, oldest first, but for those inside another. */
function writesSince(shown: Write, last: Write): string[] | undefined {
  const paths: string[] = [];
  for (let write: Write | undefined = last; write; write = write.previous) {
    if (write === shown) return withoutInner(new Set(paths.reverse()));
    paths.push(`/${write.path.split("/").filter(Boolean).join("/")}`);
  }
  return undefined;
}

/** Writing a row again after its list was replaced would bring back what the list has dropped. */
function withoutInner(paths: Set<string>) {
  const isInner = (path: string): boolean => {
    const parent = path.slice(0, path.lastIndexOf("/")) || "/";
    return path !== "/" && (paths.has(parent) || isInner(parent));
  };
  return [...paths].filter((path) => !isInner(path));
}

/** Replaces the many changes inside a list, such as a table's rows, by the list. */
function outermost(paths: string[]) {
  return new Set(paths.map((path) => path.replace(/\/\d+(\/.*)?$/, "") || "/"));
}
