// Replays wire events through the fold and the official A2UI processor, as the page does.

import { StreamResponse } from "@a2a-js/sdk";
import { type A2uiClientAction, type Action, ComponentContext } from "@a2ui/web_core/v0_9";
import { SurfaceHost } from "@/cards/host";
import { fold } from "@/model/fold";
import { type JsonObject, textOf, valueAt } from "@/model/json";
import { A2UI } from "@/model/names";
import { type Entry, NO_TASK } from "@/model/view";

interface Place {
  surface: string;
  component: string;
  scope?: string;
}

export class Replay {
  view = NO_TASK;
  readonly errors: JsonObject[] = [];
  readonly refusals: string[] = [];
  readonly #actions: A2uiClientAction[] = [];
  readonly #hosts = new Map<string, SurfaceHost>();

  event(json: unknown) {
    this.view = fold(this.view, StreamResponse.fromJSON(json));
    for (const entry of this.view.entries) {
      if (entry.kind !== "surface") continue;
      const { surface } = entry;
      const host =
        this.#hosts.get(surface.id) ??
        new SurfaceHost(surface, {
          isConfirmation: surface.id.startsWith("harness"),
          onAction: (action) => this.#actions.push(action),
          onError: (error) => this.errors.push(error),
        });
      this.#hosts.set(surface.id, host);
      const refusal = host.sync(surface);
      if (refusal) this.refusals.push(refusal);
    }
    return this;
  }

  context({ surface, component, scope }: Place) {
    return new ComponentContext(this.#hosts.get(surface)?.model as never, component, scope);
  }

  input(place: Place, value: unknown) {
    const { dataContext, componentModel } = this.context(place);
    dataContext.set(componentModel.properties.value.path, value);
  }

  value(place: Place, property: string): unknown {
    const { dataContext, componentModel } = this.context(place);
    return dataContext.resolveDynamicValue(componentModel.properties[property]);
  }

  async press(place: Place) {
    const context = this.context(place);
    await context.dispatchAction(
      context.dataContext.resolveAction(context.componentModel.properties.action as Action),
    );
    return this.#actions.pop();
  }

  /** The transcript in the form of fixtures/fold/README.md. */
  get transcript() {
    return this.view.entries.map(describe);
  }
}

function describe(entry: Entry) {
  if (entry.kind === "surface") return { kind: "surface", id: entry.surface.id };
  if (entry.kind === "activity")
    return { kind: "tool", name: entry.span.name, state: entry.span.state };
  if (entry.kind === "missing") return { kind: "missing" };
  const [{ mediaType, value }] = entry.contents;
  if (entry.kind === "user") {
    const { author } = entry;
    return mediaType === A2UI
      ? { kind: "action", author, name: valueAt(value, "/0/action/name") }
      : { kind: "user", author, text: value };
  }
  if (mediaType !== "text/plain") return { kind: "placeholder", mediaType };
  const citations = entry.citations.length > 0 ? entry.citations.map(({ n }) => n) : undefined;
  return { kind: "agent", text: textOf(value), citations, error: entry.error };
}
