// A surface in the transcript, drawn by the official renderer inside a boundary of its own.

import { A2uiSurface } from "@a2ui/react/v0_9";
import { useEffect, useLayoutEffect, useMemo, useState } from "react";
import { useSession, useSessionState, useTask } from "@/app/session-context";
import { ConfirmationCard } from "@/cards/confirmation-card";
import { Pressing } from "@/cards/context";
import { Boundary } from "@/components/boundary";
import { Placeholder } from "@/components/placeholder";
import { childOf, textOf } from "@/model/json";
import type { Surface } from "@/model/surface";
import { isTerminal } from "@/model/view";
import { explain } from "./alerts";

/** How much of a frame a large surface may take. */
const SLICE_MS = 8;

export function SurfaceRow({ surface }: { surface: Surface }) {
  const session = useSession();
  const { id } = surface;
  const host = session.host(surface);
  const [refusal, setRefusal] = useState<string>();
  useLayoutEffect(() => {
    let frame = 0;
    const sync = () => {
      setRefusal(host.sync(surface, SLICE_MS));
      if (host.isBehind) frame = requestAnimationFrame(sync);
    };
    sync();
    return () => cancelAnimationFrame(frame);
  }, [host, surface]);
  useEffect(() => () => session.releaseIfDeleted(id), [session, id]);

  const press = useSessionState((state) => state.presses.get(id));
  const isClosed = useTask((task) => isTerminal(task.state));
  const [control, onPress] = useState<string>();
  const pending = press && !press.failure ? (control ?? "") : undefined;
  const pressing = useMemo(() => ({ isClosed, pending, onPress }), [isClosed, pending]);
  // The same element each time, so that a data update re-renders only the views bound to it.
  const drawing = useMemo(() => host.model && <A2uiSurface surface={host.model} />, [host]);

  const card = (
    <>
      <div className="surface" data-surface={id}>
        <Boundary
          name={`The card ${id}`}
          version={surface}
          onError={({ message }) => host.report("RENDER_FAILED", message)}
        >
          {refusal ? (
            <Placeholder name={`The card ${id}`}>{refusal}</Placeholder>
          ) : (
            <Pressing value={pressing}>{drawing}</Pressing>
          )}
        </Boundary>
      </div>
      {press?.failure && (
        <p role="alert" className="mt-2 text-[13px] wrap-anywhere text-destructive">
          {explain(press.failure)}
        </p>
      )}
    </>
  );
  if (!session.isConfirmation(surface)) return card;
  return (
    <ConfirmationCard status={textOf(childOf(surface.data, "status"))}>{card}</ConfirmationCard>
  );
}
