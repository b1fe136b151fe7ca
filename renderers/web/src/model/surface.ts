// A surface as the server has described it so far: a pure fold over A2UI messages.

import { z } from "zod";
import { equal, isObject, type JsonObject, withValue } from "./json";
import { BASIC_CATALOG, BASIC_CATALOG_ALIASES } from "./names";

export interface Component extends JsonObject {
  readonly id: string;
  readonly component: string;
}

/** The data paths written so far, newest first. A chain starts anew with each `createSurface`. */
export interface Write {
  readonly path: string;
  readonly previous?: Write;
}

export interface Surface {
  readonly id: string;
  readonly catalogId: string;
  readonly sendDataModel: boolean;
  readonly components: ReadonlyMap<string, Component>;
  readonly data: unknown;
  readonly lastWrite: Write;
  /** Why the latest message that had to be dropped was dropped. */
  readonly problem?: string;
}

const surfaceId = z.string();
export const SurfaceMessage = z.union([
  z.object({
    updateDataModel: z.object({ surfaceId, path: z.string().optional(), value: z.unknown() }),
  }),
  z.object({ updateComponents: z.object({ surfaceId, components: z.array(z.unknown()) }) }),
  z.object({
    createSurface: z.object({
      surfaceId,
      catalogId: z.string(),
      sendDataModel: z.boolean().catch(false),
    }),
  }),
  z.object({ deleteSurface: z.object({ surfaceId }) }),
]);
export type SurfaceMessage = z.infer<typeof SurfaceMessage>;

export function surfaceIdOf(message: SurfaceMessage): string {
  if ("createSurface" in message) return message.createSurface.surfaceId;
  if ("updateComponents" in message) return message.updateComponents.surfaceId;
  if ("updateDataModel" in message) return message.updateDataModel.surfaceId;
  return message.deleteSurface.surfaceId;
}

/** The surface after `message`, or nothing if it is deleted or was never created. */
export function applyMessage(
  surface: Surface | undefined,
  message: SurfaceMessage,
  fresh: WeakSet<object>,
): Surface | undefined {
  if ("createSurface" in message) {
    const { surfaceId: id, catalogId, sendDataModel } = message.createSurface;
    return {
      id,
      catalogId: BASIC_CATALOG_ALIASES.includes(catalogId) ? BASIC_CATALOG : catalogId,
      sendDataModel,
      components: new Map(),
      data: {},
      lastWrite: { path: "/" },
    };
  }
  if (!surface || "deleteSurface" in message) return undefined;
  if ("updateComponents" in message) {
    const components = new Map(surface.components);
    for (const component of message.updateComponents.components.filter(isComponent)) {
      components.set(component.id, component);
    }
    return { ...surface, components };
  }
  const { path = "/", value } = message.updateDataModel;
  try {
    const data = withValue(surface.data, path, value, fresh) ?? {};
    return { ...surface, data, lastWrite: { path, previous: surface.lastWrite } };
  } catch (error) {
    return { ...surface, problem: (error as Error).message };
  }
}

export function sameSurface(a: Surface, b: Surface): boolean {
  return (
    a.catalogId === b.catalogId &&
    a.sendDataModel === b.sendDataModel &&
    a.components.size === b.components.size &&
    [...a.components].every(([id, component]) => equal(component, b.components.get(id))) &&
    equal(a.data, b.data)
  );
}

function isComponent(value: unknown): value is Component {
  return isObject(value) && typeof value.id === "string" && typeof value.component === "string";
}
