import { Link } from "@tanstack/react-router";
import { FlaskConical } from "lucide-react";
import { type Column, List } from "~/ui/list";
import { Empty } from "~/ui/page";
import { Badge } from "~/ui/state";
import { testsFile } from "./bundle";
import type { Check } from "./check";
import { atLine, Problems } from "./files";

const columns: Column<NonNullable<Check["tests"]>[number]>[] = [
  {
    header: "Test",
    place: "main",
    cell: ({ id, name, passed, expected, explanation }) => (
      <>
        <Link to="/policies" search={atLine(testsFile, id)} className="row-link">
          {name}
        </Link>
        <p className="text-muted text-xs">
          {!passed && `Expected ${expected}. `}
          {explanation}
        </p>
      </>
    ),
  },
  {
    header: "Result",
    place: "end",
    cell: ({ passed }) => <Badge tone={passed ? "good" : "bad"}>{passed ? "Passes" : "Fails"}</Badge>,
  },
];

export function TestResults({ check: { tests, problems } }: { check: Check }) {
  if (!tests && problems.length > 0) return <Problems problems={problems} />;
  return (
    <List
      label="Tests"
      list={{ data: tests?.toSorted((a, b) => Number(a.passed) - Number(b.passed)) ?? [] }}
      columns={columns}
      empty={
        <Empty icon={FlaskConical} title="This bundle has no tests">
          Add a file named {testsFile}, with requests and the decisions that you expect. They run as you edit.
        </Empty>
      }
    />
  );
}
