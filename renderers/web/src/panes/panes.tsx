// The Task, Plan and Trace panes.

import { Tabs, TabsContent, TabsList, TabsTrigger } from "@/components/ui/tabs";
import { PlanPane } from "./plan-pane";
import { TaskPane } from "./task-pane";
import { TracePane } from "./trace-pane";

const PANES = Object.entries({ Task: TaskPane, Plan: PlanPane, Trace: TracePane });

export function Panes() {
  return (
    <Tabs defaultValue="Task" className="flex h-full flex-col">
      <TabsList aria-label="Task details" className="mx-3 mt-2">
        {PANES.map(([name]) => (
          <TabsTrigger key={name} value={name}>
            {name}
          </TabsTrigger>
        ))}
      </TabsList>
      {PANES.map(([name, Pane]) => (
        <TabsContent
          key={name}
          value={name}
          className="relative min-h-0 flex-1 space-y-6 overflow-y-auto px-4 py-5 text-[13px] leading-5 wrap-break-word -outline-offset-2"
        >
          <Pane />
        </TabsContent>
      ))}
    </Tabs>
  );
}
