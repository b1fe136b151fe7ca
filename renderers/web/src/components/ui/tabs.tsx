// Tabs, with the roles and keys of the WAI-ARIA pattern.

import { Tabs as Primitive } from "radix-ui";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

export const Tabs = Primitive.Root;
export const TabsContent = Primitive.Content;

export function TabsList({ className, ...props }: ComponentProps<typeof Primitive.List>) {
  return (
    <Primitive.List
      className={cn("flex shrink-0 overflow-x-auto rounded-[10px] bg-muted p-[3px]", className)}
      {...props}
    />
  );
}

export function TabsTrigger(props: ComponentProps<typeof Primitive.Trigger>) {
  return (
    <Primitive.Trigger
      className="flex h-7.5 flex-1 items-center justify-center rounded-[7px] px-3 text-[13px] font-medium whitespace-nowrap text-muted-foreground outline-offset-0 hover:text-foreground aria-selected:bg-raised aria-selected:text-foreground aria-selected:shadow-sm"
      {...props}
    />
  );
}
