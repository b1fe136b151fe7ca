// Wire events for the tests.

import { type Item, transcriptOf } from "@/fixture/wire";
import { A2UI } from "@/model/names";

/** A Task. Items named in `omit` are in its order and have no body. */
export function task(items: Item[], { earlier = 0, omit = [] as Item[] } = {}) {
  return {
    id: "t1",
    status: { state: "TASK_STATE_WORKING" },
    ...transcriptOf(items.filter((item) => !omit.includes(item))),
    metadata: transcriptOf(items, { earlier }).metadata,
  };
}

export const drawn = (artifact: Item, append = false) => ({ artifactUpdate: { artifact, append } });

export const writes = (surfaceId: string, ...changes: [path: string, value?: unknown][]) =>
  drawn(
    {
      artifactId: `ui-${surfaceId}`,
      parts: [
        {
          mediaType: A2UI,
          data: changes.map(([path, value]) => ({
            version: "v0.9",
            updateDataModel: { surfaceId, path, value },
          })),
        },
      ],
    },
    true,
  );
