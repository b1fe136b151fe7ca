// The views that hold other components.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import {
  CardApi,
  ColumnApi,
  DividerApi,
  ListApi,
  ModalApi,
  type ResolvedChildRef,
  RowApi,
  TabsApi,
} from "@a2ui/web_core/v0_9";
import { type ReactNode, useCallback, useState } from "react";
import { InsideControl } from "@/components/media";
import { Dialog } from "@/components/ui/dialog";
import { Tabs, TabsContent, TabsList, TabsTrigger } from "@/components/ui/tabs";
import { cn } from "@/lib/cn";
import { textOf } from "@/model/json";
import { container, named, placed } from "../common";
import { OpenDialog } from "../context";
import { withPages } from "../paged";

const JUSTIFY = {
  start: "justify-start",
  center: "justify-center",
  end: "justify-end",
  spaceBetween: "justify-between",
  spaceAround: "justify-around",
  spaceEvenly: "justify-evenly",
  stretch: "*:max-w-full! *:grow!",
};
const ALIGN = {
  start: "items-start",
  center: "items-center",
  end: "items-end",
  stretch: "items-stretch",
};
const TEXT_ALIGN = {
  start: "text-start",
  center: "text-center",
  end: "text-end",
  stretch: "text-start",
};
const MARKERS = {
  ordered: "list-decimal pl-6 has-[>:nth-child(100)]:pl-11 not-last:pl-11",
  unordered: "list-disc pl-5",
  none: "",
};

type Child = string | ResolvedChildRef;
type Build = (id: string, basePath?: string) => ReactNode;

const build = (child: Child, buildChild: Build) =>
  typeof child === "string" ? buildChild(child) : buildChild(child.id, child.basePath);

export const RowViews = withPages(RowApi, ({ props, buildChild, pager }) => (
  <div
    {...container("row", props)}
    data-flow="row"
    className={cn(
      JUSTIFY[props.justify ?? "start"],
      ALIGN[props.align ?? "stretch"],
      props.justify?.startsWith("space") && "self-stretch",
    )}
  >
    {props.children.map((child) => build(child, buildChild))}
    {pager}
  </div>
));

export const ColumnViews = withPages(ColumnApi, ({ props, buildChild, pager }) => {
  const { align = "stretch", justify = "start" } = props;
  return (
    <div
      {...container("column", props)}
      data-flow="column"
      className={cn(JUSTIFY[justify], ALIGN[align], TEXT_ALIGN[align])}
    >
      {props.children.map((child) => build(child, buildChild))}
      {pager}
    </div>
  );
});

export const ListViews = withPages(ListApi, ({ props, buildChild, first = 0, pager }) => {
  const isRow = props.direction === "horizontal";
  return (
    <div {...placed("list", props)} className="flex min-w-0 flex-col gap-2">
      <ul
        {...named(props)}
        // A keyboard must be able to scroll it.
        tabIndex={isRow ? 0 : undefined}
        className={cn(
          "flex gap-2.5",
          ALIGN[props.align ?? "stretch"],
          isRow
            ? "relative overflow-x-auto pb-2"
            : ["flex-col", MARKERS[props.listStyle ?? "none"]],
        )}
      >
        {props.children.map((child, place) => (
          <li
            value={first + place + 1}
            key={typeof child === "string" ? child : child.id}
            className={cn(isRow ? "grid max-w-64 shrink-0" : "max-w-full")}
          >
            {build(child, buildChild)}
          </li>
        ))}
      </ul>
      {pager}
    </div>
  );
});

export const CardView = createComponentImplementation(CardApi, ({ props, buildChild }) => (
  <div {...container("card", props)}>{buildChild(props.child)}</div>
));

export const DividerView = createComponentImplementation(DividerApi, ({ props }) => {
  const isVertical = props.axis === "vertical";
  return (
    <hr
      {...placed("divider", props)}
      aria-orientation={props.axis}
      className={isVertical ? "h-auto min-h-4 self-stretch border-t-0 border-l" : "my-0.5 w-full"}
    />
  );
});

export const TabsView = createComponentImplementation(TabsApi, ({ props, buildChild }) => {
  const [chosen, setChosen] = useState("0");
  const tabs = props.tabs.map((tab, place) => ({ ...tab, value: String(place) }));
  return (
    <Tabs
      {...placed("tabs", props)}
      value={Number(chosen) < tabs.length ? chosen : "0"}
      onValueChange={setChosen}
      className="flex min-w-0 flex-col gap-3.5"
    >
      <TabsList {...named(props)}>
        {tabs.map(({ value, title }) => (
          <TabsTrigger key={value} value={value}>
            {textOf(title)}
          </TabsTrigger>
        ))}
      </TabsList>
      {tabs.map(({ value, child }) => (
        // Kept while hidden, so that the card's width and a table's order survive a change of tab.
        <TabsContent
          key={value}
          value={value}
          forceMount
          className="rounded-sm data-[state=inactive]:hidden"
        >
          {buildChild(child)}
        </TabsContent>
      ))}
    </Tabs>
  );
});

export const ModalView = createComponentImplementation(
  ModalApi,
  ({ props, buildChild, context }) => {
    const [isOpen, setOpen] = useState(false);
    const open = useCallback(() => setOpen(true), []);
    const triggerId = textOf(context.componentModel.properties.trigger);
    const trigger = buildChild(props.trigger);
    return (
      <div {...placed("modal", props)}>
        {context.surfaceComponents.get(triggerId)?.type === "Button" ? (
          <OpenDialog value={open}>{trigger}</OpenDialog>
        ) : (
          <button
            type="button"
            aria-haspopup="dialog"
            className="min-h-6 rounded-md text-start"
            onClick={open}
          >
            <InsideControl value>{trigger}</InsideControl>
          </button>
        )}
        {isOpen && (
          <Dialog label={named(props)["aria-label"] ?? "Details"} onClose={() => setOpen(false)}>
            {buildChild(props.content)}
          </Dialog>
        )}
      </div>
    );
  },
);
