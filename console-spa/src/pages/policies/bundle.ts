import { ApiError, mutate, query } from "~/api/client";
import { graphql, type ResultOf } from "~/api/graphql";
import { toast } from "~/ui/toast";

export const Bundle = graphql(
  `fragment Bundle on Bundle { id shortHash state createdBy createdAt activatedAt gitCommit space { name } files { name content } }`,
);
export type Bundle = ResultOf<typeof Bundle>;
export type Files = Bundle["files"];

export const [manifestFile, testsFile] = ["bundle.yaml", "tests.yaml"];

export const Operations = graphql(`
  query Operations($files: [BundleFileInput!]!) {
    bundleOperations(files: $files) {
      name path accounts incidentRequired signalSources
      action { label target parameters { name type values } }
    }
  }
`);
export type Operation = ResultOf<typeof Operations>["bundleOperations"][number];

export const Tests = graphql(
  `query Tests($files: [BundleFileInput!]!) { testBundle(files: $files) { id: line name passed expected effect explanation } }`,
);

const Active = graphql(`query ActiveBundle($space: ID!) { activeBundle(space: $space) { ...Bundle } }`, [Bundle]);
const Create = graphql(`mutation CreateBundle($input: NewBundleInput!) { createBundle(input: $input) { id shortHash } }`);
const Activate = graphql(`mutation Activate($id: ID!) { validateBundle(id: $id) { id } activateBundle(id: $id) { shortHash } }`);

/** The bundle that decides in a space, or null. */
export const activeBundle = (space: string) =>
  query(Active, { space }).then(
    ({ activeBundle }) => activeBundle,
    (error) => (error instanceof ApiError && error.code === "NO_ACTIVE_BUNDLE" ? null : Promise.reject(error)),
  );

export const store = async (space: string, files: Files) => (await mutate(Create, { input: { space, files } })).createBundle;

export async function activate({ id }: { id: string }) {
  toast(`${(await mutate(Activate, { id })).activateBundle.shortHash} is active`);
}

export const contentOf = (files: Files, name: string) => files.find((file) => file.name === name)?.content;

/** The files with one of them replaced or added, or with no content removed. */
export const withFile = (files: Files, name: string, content?: string): Files =>
  [...files.filter((file) => file.name !== name), ...(content === undefined ? [] : [{ name, content }])].toSorted((a, b) =>
    a.name < b.name ? -1 : 1,
  );

/** The names of the files that differ. */
export const changed = (before: Files, after: Files) =>
  [...new Set([...before, ...after].map(({ name }) => name))].filter(
    (name) => contentOf(before, name) !== contentOf(after, name),
  );
