import { Link } from "@tanstack/react-router";
import { SearchX, Server } from "lucide-react";
import { graphql } from "~/api/graphql";
import { nodes, useLive, useLiveList } from "~/api/live";
import { sum } from "~/ui/chart";
import { Filter, Search } from "~/ui/filters";
import { type Column, List } from "~/ui/list";
import { Empty } from "~/ui/page";
import { Badge, Tags } from "~/ui/state";
import { Tile } from "~/ui/tile";
import { type Params, useUrlParams } from "~/url";
import { humanize } from "~/words";
import { accountOptions, Holding } from "./accounts";
import { Resource, ResourceDrawer, ResourceState } from "./resource";

const Counts = graphql(
  `query InventoryCounts { accounts(first: 200) { edges { node { ...Holding inventory { live unknown stale } } } } }`,
  [Holding],
);
const All = graphql(
  `
  query Resources($filter: ResourceFilter!, $after: String) {
    list: resources(filter: $filter, after: $after) { edges { node { ...Resource } } pageInfo { hasNextPage endCursor } }
  }
`,
  [Resource],
);

const columns: Column<Resource>[] = [
  {
    header: "Name",
    place: "main",
    cell: ({ id, name }) => (
      <Link to="/inventory" search={(old: Params) => ({ ...old, open: id })} resetScroll={false} className="row-link">
        {name}
      </Link>
    ),
  },
  {
    header: "Kind",
    cell: ({ inventory: { role, privilegeClass } }) =>
      humanize(role ?? privilegeClass ?? "") || <Badge tone="warn">Unknown</Badge>,
  },
  { header: "Environment", cell: ({ inventory }) => inventory.environment },
  { header: "Criticality", place: "wide", cell: ({ inventory }) => inventory.criticality },
  { header: "Tags", place: "wide", cell: ({ inventory }) => <Tags values={inventory.tags.slice(0, 3)} none="" /> },
  { header: "Account", cell: (resource) => resource.account },
  { header: "Facts", place: "end", cell: (resource) => <ResourceState {...resource} /> },
];

const views = [
  { value: "unknown", label: "Unknown kind" },
  { value: "retired", label: "Retired" },
];

export function Resources() {
  const [{ q, account, show, open }, setParams] = useUrlParams();
  const counts = useLive(Counts, {}).data;
  const accounts = nodes(counts?.accounts);
  const list = useLiveList(All, { filter: { search: q, account, unknown: show === "unknown", retired: show === "retired" } });
  const count = (of: "live" | "unknown" | "stale") =>
    sum(accounts.map((a) => (!account || a.name === account ? a.inventory[of] : 0)));
  const empty =
    q || account || show ? (
      <Empty icon={SearchX} title="Nothing matches">
        <Link to="/inventory" className="link">
          Clear the filters
        </Link>
      </Empty>
    ) : (
      <Empty icon={Server} title="No resources yet">
        Import a file, or add one by hand. A request about a target that is not here is refused.
      </Empty>
    );
  return (
    <>
      {counts && (
        <div className="grid grid-cols-3 gap-2 md:gap-4">
          <Tile to="/inventory" search={{ account }} label="Resources" count={count("live")} worrying={false}>
            Agents can name these
          </Tile>
          <Tile to="/inventory" search={{ account, show: "unknown" }} label="Unknown" count={count("unknown")}>
            Nothing states their role or privilege
          </Tile>
          <Tile to="/signals" label="Stale" count={count("stale")}>
            Refused until their source writes again
          </Tile>
        </div>
      )}
      <div className="flex flex-col gap-3">
        <search className="flex flex-wrap gap-2">
          <Search label="Search inventory" placeholder="Part of a name or provider id" />
          <Filter name="account" label="In account" all="All accounts" options={accountOptions(accounts)} />
          <Filter name="show" label="Show" all="All live" options={views} />
        </search>
        <List label="Resources" list={list} columns={columns} empty={empty} />
      </div>
      {open && <ResourceDrawer id={open} onClose={() => setParams({ open: undefined })} />}
    </>
  );
}
