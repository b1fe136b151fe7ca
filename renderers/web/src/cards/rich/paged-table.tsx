// Rows with sorting and paging. Only the page on show is ever formatted or drawn.

import { clsx } from "clsx";
import { ArrowDownIcon, ArrowUpIcon, ChevronsUpDownIcon } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Pager, pageOf } from "@/components/pager";
import { Table } from "@/components/ui/table";
import { childOf } from "@/model/json";
import type { Column } from "./api";
import { decimalsOf, isNumeric, writerOf } from "./format";
import { type Sort, sortedPlaces } from "./rows";

const LONGEST_CELL = 300;
const NEXT = { ascending: "descending", descending: undefined } as const;
const ARROWS = { ascending: ArrowUpIcon, descending: ArrowDownIcon, none: ChevronsUpDownIcon };

interface Props {
  label: string;
  rows: readonly unknown[];
  columns: readonly Column[];
  pageSize?: number;
  caption?: string;
  /** Draws the control of the row that has this place in the data. */
  action?: (place: number) => ReactNode;
}

export function PagedTable({ label, rows, columns, pageSize = 10, caption, action }: Props) {
  const [sort, setSort] = useState<Sort>();
  const [wantedPage, setPage] = useState(0);
  const order = useMemo(() => sort && sortedPlaces(rows, sort), [rows, sort]);
  const page = pageOf(wantedPage, pageSize, rows.length);
  const { first, count } = page;
  const places = Array.from({ length: count }, (_, i) => order?.[first + i] ?? first + i);
  const keyed = columns.map((column, i) => {
    const decimals = decimalsOf(places.map((place) => childOf(rows[place], column.key)));
    return { ...column, id: `${i}:${column.key}`, write: writerOf({ ...column, decimals }) };
  });

  function sortBy(key: string) {
    const direction = sort?.key === key ? NEXT[sort.direction] : "ascending";
    setSort(direction && { key, direction });
    setPage(0);
  }
  return (
    <>
      <Table label={label}>
        <thead>
          <tr>
            {keyed.map((column) => (
              <SortingHead
                key={column.id}
                column={column}
                direction={sort?.key === column.key ? sort.direction : undefined}
                onSort={() => sortBy(column.key)}
              />
            ))}
            {action && (
              <th>
                <span className="sr-only">Action</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {places.map((place, line) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a new page or order then changes only text
            <tr key={line} className="hover:bg-muted/40">
              {keyed.map((column) => {
                const text = column.write(childOf(rows[place], column.key));
                return (
                  <td
                    key={column.id}
                    className={clsx(
                      isNumeric(column) && "text-right tabular-nums",
                      text.length > 28 ? "min-w-52 wrap-anywhere" : "whitespace-nowrap",
                    )}
                  >
                    {text.length > LONGEST_CELL ? <LongCell key={place} text={text} /> : text}
                  </td>
                );
              })}
              {action && (
                <td key={place} className="w-px py-1 text-right">
                  {action(place)}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </Table>
      {rows.length === 0 && (
        <p className="border-t p-6 text-center text-[13px] text-muted-foreground">No rows.</p>
      )}
      {(caption || page.last > 0) && (
        <div className="flex min-h-10 flex-wrap items-center justify-between gap-x-4 border-t py-1 pr-2 pl-4 text-xs text-muted-foreground">
          {caption && <p className="min-w-0 py-1">{caption}</p>}
          <Pager page={page} onTurn={setPage} />
        </div>
      )}
    </>
  );
}

interface HeadProps {
  column: Column;
  direction?: Sort["direction"];
  onSort: () => void;
}

function SortingHead({ column, direction, onSort }: HeadProps) {
  const Icon = ARROWS[direction ?? "none"];
  return (
    <th aria-sort={direction}>
      <button
        type="button"
        className={clsx(
          "flex h-7 w-full items-center gap-1 rounded-sm hover:text-foreground",
          isNumeric(column) && "flex-row-reverse",
          direction && "text-foreground",
        )}
        onClick={onSort}
      >
        {column.label || column.key}
        <Icon className={clsx("size-3 shrink-0", !direction && "opacity-50")} />
      </button>
    </th>
  );
}

function LongCell({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  return (
    <>
      {isWhole ? text : `${text.slice(0, LONGEST_CELL).toWellFormed()}…`}{" "}
      <button
        type="button"
        className="text-brand underline"
        aria-expanded={isWhole}
        onClick={() => setWhole(!isWhole)}
      >
        {isWhole ? "Show less" : "Show all"}
      </button>
    </>
  );
}
