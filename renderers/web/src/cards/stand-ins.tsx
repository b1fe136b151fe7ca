// The components that stand in for one that has not arrived or cannot be drawn.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { use, useEffect } from "react";
import { z } from "zod";
import { Placeholder } from "@/components/placeholder";
import { OWN_PREFIX } from "@/model/names";
import type { Component } from "@/model/surface";
import { AgentIsWorking } from "./context";

const AwaitedApi = { name: `${OWN_PREFIX}Awaited`, schema: z.object({}) };
const UndrawableApi = {
  name: `${OWN_PREFIX}Undrawable`,
  schema: z.object({ type: z.string(), why: z.string() }),
};

export const awaited = (id: string): Component => ({ id, component: AwaitedApi.name });

export function undrawable(id: string, type: string, why: string): Component {
  return { id, component: UndrawableApi.name, type, why };
}

export const STAND_INS = [
  createComponentImplementation(AwaitedApi, ({ context }) => {
    const { id } = context.componentModel;
    const { surface } = context.dataContext;
    const mayStillCome = use(AgentIsWorking);
    useEffect(() => {
      // A card and its task's state can reach the page a frame apart.
      const report = () =>
        surface.dispatchError({ code: "MISSING_COMPONENT", message: `${id} was never sent.` });
      const timer = mayStillCome ? undefined : setTimeout(report, 500);
      return () => clearTimeout(timer);
    }, [mayStillCome, surface, id]);
    if (!mayStillCome) return <Placeholder name={id}>was never sent.</Placeholder>;
    return (
      <div
        data-view="awaited"
        className="h-5 min-w-16 rounded-md bg-muted motion-safe:animate-pulse"
      />
    );
  }),
  createComponentImplementation(UndrawableApi, ({ props }) => (
    <Placeholder name={props.type}>{props.why}</Placeholder>
  )),
];
