import type { ReactNode } from "react";
import type { LiveList } from "~/api/live";
import { Button } from "./button";
import { Loaded } from "./page";

// On a phone a row is two lines: `lead`, `main` and `end` cells, then `detail` cells. `actions` get a third, and `wide` cells are hidden.
const places = {
  lead: "md:w-px md:pr-0",
  main: "max-md:min-w-0 max-md:flex-1",
  end: "max-md:has-[button]:-my-1.5 md:w-px whitespace-nowrap md:text-right",
  actions: "max-md:order-3 max-md:-ml-3 max-md:w-full md:w-px md:whitespace-nowrap md:pr-1 md:text-right",
  detail: "text-muted md:min-w-20 max-md:order-2 max-md:text-xs max-md:empty:hidden",
  wide: "text-muted md:min-w-20 max-md:hidden",
};

export type Column<Row> = { header: string; cell: (row: Row) => ReactNode; place?: keyof typeof places };

type Props<Row> = { label: string; list: LiveList<Row>; columns: Column<Row>[]; empty: ReactNode };

/** A table that stacks on a phone. A link with the class `row-link` makes its whole row clickable. */
export function List<Row extends { id: string | number }>({ label, list, columns, empty }: Props<Row>) {
  return (
    <Loaded live={list}>
      {(rows) =>
        rows.length === 0 ? (
          empty
        ) : (
          <div className="overflow-hidden rounded-lg border">
            <table aria-label={label} className="w-full max-md:block">
              <thead className="border-b bg-canvas text-left text-muted text-xs max-md:hidden">
                <tr>
                  {columns.map(({ header, place = "detail" }) => (
                    <th key={header} className={`whitespace-nowrap px-3 py-2 font-medium ${places[place]}`}>
                      <span className={place === "lead" || header === "Actions" ? "sr-only" : ""}>{header}</span>
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody className="divide-y max-md:block">
                {rows.map((row) => (
                  <tr
                    key={row.id}
                    className="relative flex-wrap items-center gap-x-3 gap-y-0.5 after:order-1 after:w-full has-[.row-link]:hover:bg-canvas max-md:flex max-md:px-3 max-md:py-2.5 md:after:hidden"
                  >
                    {columns.map(({ header, cell, place = "detail" }) => (
                      <td key={header} className={`md:h-11 md:px-3 md:py-1.5 ${places[place]}`}>
                        {cell(row)}
                      </td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
            {list.loadMore && (
              <div className="border-t p-1">
                <Button kind="quiet" className="w-full" onClick={list.loadMore}>
                  Load more
                </Button>
              </div>
            )}
          </div>
        )
      }
    </Loaded>
  );
}
