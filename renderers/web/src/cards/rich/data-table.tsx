// DataTable: a paged table of a bound list, with an action on each row.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import type { Action } from "@a2ui/web_core/v0_9";
import { childOf, textOf } from "@/model/json";
import { ActionButton } from "../basic/button";
import { named, placed } from "../common";
import { DataTableApi } from "./api";
import { PagedTable } from "./paged-table";
import { useRows } from "./rows";

export const DataTableView = createComponentImplementation(DataTableApi, ({ props, context }) => {
  const { rowAction, columns } = props;
  const path: string = props.rows.path;
  const rows = useRows(context, path);
  const title = textOf(props.title);

  function drawAction(place: number) {
    const run = () => {
      const row = context.dataContext.nested(path).nested(String(place));
      void context.dispatchAction(row.resolveAction(rowAction?.action as Action));
    };
    const subject = textOf(childOf(rows[place], columns[0]?.key ?? ""));
    return (
      <ActionButton
        variant="outline"
        size="sm"
        className="h-7 text-xs"
        aria-label={`${rowAction?.label} ${subject}`}
        declared={rowAction?.action}
        run={run}
      >
        {rowAction?.label}
      </ActionButton>
    );
  }
  return (
    <div
      {...placed("table", props)}
      data-wide
      className="min-w-0 overflow-hidden rounded-2xl border bg-card text-start shadow-xs"
    >
      {title && <h3 className="border-b px-4 py-3 font-semibold">{title}</h3>}
      <PagedTable
        label={named(props)["aria-label"] ?? (title || "Table")}
        rows={rows}
        columns={columns}
        pageSize={props.pageSize}
        caption={textOf(props.caption)}
        action={rowAction && drawAction}
      />
    </div>
  );
});
