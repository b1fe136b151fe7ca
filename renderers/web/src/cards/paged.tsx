// A Row, Column or List that shows a page of its children at a time. The renderer builds every child
// that a component names, so here the children are the result of a function that names one page.

import { createComponentImplementation, useSignalValue } from "@a2ui/react/v0_9";
import {
  type ColumnApi,
  type ComponentApi,
  computed,
  createFunctionImplementation,
  type DataContext,
  getValue,
  type ListApi,
  type RowApi,
  type Signal,
  setValue,
  signal,
} from "@a2ui/web_core/v0_9";
import { type FC, useMemo, useRef } from "react";
import { z } from "zod";
import { goToStart, Pager, pageOf } from "@/components/pager";
import { OWN_PREFIX } from "@/model/names";
import type { Component } from "@/model/surface";
import { placed } from "./common";

type Children = string[] | { componentId: string; path: string };

const PageApi = {
  name: `${OWN_PREFIX}page`,
  returnType: "array",
  schema: z.object({ id: z.string() }),
} as const;

const PAGED_PROPERTIES = {
  // The renderer evaluates a union that has a binding, and takes one that has a template for children.
  children: z.union([
    z.object({ call: z.string(), args: PageApi.schema }),
    z.object({ path: z.string() }),
    z.object({ componentId: z.string(), path: z.string() }),
  ]),
  all: z.custom<Children>(),
  pageSize: z.number(),
};

export function paged({ component, children, ...rest }: Component, pageSize: number): Component {
  const page = { call: PageApi.name, args: { id: rest.id } };
  return { ...rest, component: OWN_PREFIX + component, children: page, all: children, pageSize };
}

/** The page that the reader has turned to, by surface and then by instance. */
const turned = new WeakMap<object, Map<string, Signal<number>>>();

function pagesOf(context: DataContext, id: string) {
  const { surface } = context;
  const ofSurface = turned.get(surface) ?? new Map<string, Signal<number>>();
  const key = JSON.stringify([id, context.path]);
  const wanted = ofSurface.get(key) ?? signal(0);
  turned.set(surface, ofSurface.set(key, wanted));

  const { all = [], pageSize = 1 }: { all?: Children; pageSize?: number } =
    surface.componentsModel.get(id)?.properties ?? {};
  const items = Array.isArray(all) ? signal(all) : context.resolveSignal({ path: all.path });
  const page = computed(() => {
    const list: unknown = getValue(items);
    return pageOf(getValue(wanted), pageSize, Array.isArray(list) ? list.length : 0);
  });
  const childAt = (place: number) =>
    Array.isArray(all)
      ? all[place]
      : { id: all.componentId, basePath: context.nested(all.path).nested(String(place)).path };
  return { wanted, page, childAt };
}

export const childrenOnPage = createFunctionImplementation(PageApi, ({ id }, context) => {
  const { page, childAt } = pagesOf(context, id);
  return computed(() => {
    const { first, count } = getValue(page);
    return Array.from({ length: count }, (_, i) => childAt(first + i));
  });
});

type ViewProps<Api extends ComponentApi> = Parameters<
  Parameters<typeof createComponentImplementation<Api>>[1]
>[0];

/** The view of a component that has `children`, and that of its paged form. */
export function withPages<Api extends typeof RowApi | typeof ColumnApi | typeof ListApi>(
  api: Api,
  View: FC<ViewProps<Api> & { first?: number }>,
) {
  function PagedView(given: ViewProps<Api>) {
    const { dataContext, componentModel } = given.context;
    const { id, properties } = componentModel;
    // biome-ignore lint/correctness/useExhaustiveDependencies: `pagesOf` reads the properties
    const pages = useMemo(() => pagesOf(dataContext, id), [dataContext, id, properties]);
    const page = useSignalValue(pages.page);
    const ref = useRef<HTMLDivElement>(null);
    function turn(to: number) {
      setValue(pages.wanted, to);
      goToStart(ref.current);
    }
    return (
      <div
        {...placed("paged", properties)}
        ref={ref}
        tabIndex={-1}
        className="flex scroll-mt-8 flex-col gap-2 outline-none"
      >
        <View {...given} first={page.first} />
        <Pager page={page} onTurn={turn} />
      </div>
    );
  }
  const pagedApi: Api = {
    ...api,
    name: OWN_PREFIX + api.name,
    schema: api.schema.extend(PAGED_PROPERTIES),
  };
  return [
    createComponentImplementation(api, View),
    createComponentImplementation(pagedApi, PagedView),
  ];
}
