// Reads cases of `{messages, language, zone, typed}` and prints what @a2ui/web_core makes of each:
// its nodes as drawn, and again after `typed` is entered in every input.

import { json } from "node:stream/consumers";
import { Catalog, ComponentContext, GenericBinder, MessageProcessor } from "@a2ui/web_core/v0_9";
import { BASIC_COMPONENTS, createBasicCatalogFunctions } from "@a2ui/web_core/v0_9/basic_catalog";

const PROPERTIES = ["text", "url", "description", "name", "label", "value"];

function* walk(surface, id, path) {
  const type = surface.componentsModel.get(id)?.type;
  if (!type) return;
  const context = new ComponentContext(surface, id, path);
  const binder = new GenericBinder(context, surface.catalog.components.get(type).schema);
  const props = binder.snapshot;
  yield { id, path, props };
  const tabs = (props.tabs ?? []).map((tab) => tab.child);
  for (const child of [
    props.child,
    props.trigger,
    props.content,
    ...tabs,
    ...(props.children ?? []),
  ]) {
    if (child) yield* walk(surface, child.id ?? child, child.basePath ?? path);
  }
}

async function describe(surface) {
  const nodes = [];
  for (const { id, path, props } of walk(surface, "root", "/")) {
    let action = null;
    const listening = surface.onAction.subscribe((sent) => {
      action = { ...sent, timestamp: "" };
    });
    props.action?.();
    await new Promise(setImmediate);
    listening.unsubscribe();
    const values = PROPERTIES.map((name) => props[name] ?? null);
    nodes.push({ id, path, values, errors: props.validationErrors ?? [], action });
  }
  return structuredClone(nodes);
}

async function run({ messages, language, zone, typed }) {
  process.env.TZ = zone;
  const { catalogId, surfaceId } = messages[0].createSurface;
  const functions = createBasicCatalogFunctions({ locale: language });
  const processor = new MessageProcessor([new Catalog(catalogId, BASIC_COMPONENTS, functions)]);
  let refused = 0;
  for (const message of messages) {
    try {
      processor.processMessages([message]);
    } catch {
      refused += 1;
    }
  }
  const surface = processor.model.getSurface(surfaceId);
  const before = await describe(surface);
  for (const { props } of typed === null ? [] : [...walk(surface, "root", "/")]) {
    try {
      props.setValue?.(typed);
    } catch {
      refused += 1;
    }
  }
  const shared = processor.getClientDataModel("v0.9") ?? null;
  return {
    before,
    after: await describe(surface),
    refused,
    data: surface.dataModel.get("/"),
    shared,
  };
}

console.warn = () => {};
const results = [];
for (const scenario of await json(process.stdin)) results.push(await run(scenario));
console.log(JSON.stringify(results));
