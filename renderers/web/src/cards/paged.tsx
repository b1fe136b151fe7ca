// A Row, Column or List that shows a page of its children at a time. The renderer builds every child
// that a component names, so here the children are the result of a function that names one page.

import { createComponentImplementation } from "@a2ui/react/v0_9";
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
import type { FC, ReactNode } from "react";
import { z } from "zod";
import { type Page, Pager, pageOf } from "@/components/pager";
import { OWN_PREFIX } from "@/model/names";
import type { Component } from "@/model/surface";

type Children = string[] | { componentId: string; path: string };

const PAGE = `${OWN_PREFIX}page`;
const CHILDREN = `${OWN_PREFIX}children`;
const Args = z.object({ id: z.string() });
const Call = z.object({ call: z.string(), args: Args });
const Binding = z.object({ path: z.string() });

// The renderer evaluates a union that has a binding, and takes one that has a template for children.
const PAGED_PROPERTIES = {
  children: z.union([Call, Binding, Binding.extend({ componentId: z.string() })]),
  page: z.union([Call, Binding]),
  all: z.custom<Children>(),
  pageSize: z.number(),
};

export function paged({ component, children: all, ...rest }: Component, pageSize: number) {
  const [page, children] = [PAGE, CHILDREN].map((call) => ({ call, args: { id: rest.id } }));
  return { ...rest, component: OWN_PREFIX + component, children, page, all, pageSize };
}

/** The page that the reader has turned to, by surface and then by instance. */
const turned = new WeakMap<object, Map<string, Signal<number>>>();

function wantedPage({ surface, path }: DataContext, id: string) {
  const ofSurface = turned.get(surface) ?? new Map<string, Signal<number>>();
  const key = JSON.stringify([id, path]);
  const wanted = ofSurface.get(key) ?? signal(0);
  turned.set(surface, ofSurface.set(key, wanted));
  return wanted;
}

function ofPage(name: string, read: (page: Page, all: Children, context: DataContext) => unknown) {
  const api = { name, returnType: "any", schema: Args } as const;
  return createFunctionImplementation(api, ({ id }, context) => {
    const { all = [], pageSize = 1 }: { all?: Children; pageSize?: number } =
      context.surface.componentsModel.get(id)?.properties ?? {};
    const items = Array.isArray(all) ? signal(all) : context.resolveSignal({ path: all.path });
    return computed(() => {
      const list: unknown = getValue(items);
      const total = Array.isArray(list) ? list.length : 0;
      return read(pageOf(getValue(wantedPage(context, id)), pageSize, total), all, context);
    });
  });
}

export const PAGE_FUNCTIONS = [
  ofPage(PAGE, (page) => page),
  ofPage(CHILDREN, ({ first, count }, all, context) =>
    Array.from({ length: count }, (_, i) =>
      Array.isArray(all)
        ? all[first + i]
        : { id: all.componentId, basePath: context.nested(all.path).nested(`${first + i}`).path },
    ),
  ),
];

type ViewProps<Api extends ComponentApi> = Parameters<
  Parameters<typeof createComponentImplementation<Api>>[1]
>[0];

/** A component and its paged form. They share one view, so getting pages redraws no child. */
export function withPages<Api extends typeof RowApi | typeof ColumnApi | typeof ListApi>(
  api: Api,
  View: FC<ViewProps<Api> & { first?: number; pager: ReactNode }>,
) {
  const whole = createComponentImplementation(api, (given) => {
    const { page } = given.props as { page?: Page };
    const { dataContext, componentModel } = given.context;
    const turn = (to: number) => setValue(wantedPage(dataContext, componentModel.id), to);
    return (
      <View {...given} first={page?.first} pager={page && <Pager page={page} onTurn={turn} />} />
    );
  });
  const schema = api.schema.extend(PAGED_PROPERTIES);
  return [whole, { ...whole, name: OWN_PREFIX + api.name, schema }];
}
