import { useEffect, useState } from "react";
import { type ApiError, type Problem, query } from "~/api/client";
import type { ResultOf } from "~/api/graphql";
import { contentOf, type Files, type Operation, Operations, Tests, testsFile } from "./bundle";

/** What the gateway makes of some files. `operations` is there if they compile, and `tests` if those ran. */
export type Check = { operations?: Operation[]; tests?: ResultOf<typeof Tests>["testBundle"]; problems: Problem[] };

export const problemsOf = ({ problems, message }: ApiError) => (problems.length > 0 ? problems : [{ line: 0, message }]);

async function examine(files: Files) {
  const check: Check = { problems: [] };
  try {
    check.operations = (await query(Operations, { files })).bundleOperations;
    if (contentOf(files, testsFile) !== undefined) check.tests = (await query(Tests, { files })).testBundle;
  } catch (error) {
    check.problems = problemsOf(error as ApiError);
  }
  return check;
}

/** Checks the files whenever typing pauses. Until `current`, the check is of their earlier text. */
export function useCheck(files: Files) {
  const text = JSON.stringify(files);
  const [last, setLast] = useState<{ text: string; check: Check }>();
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(() => examine(JSON.parse(text)).then((check) => wanted && setLast({ text, check })), 300);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [text]);
  /** Shows problems that only activation finds, until the next edit. */
  const report = (problems: Problem[]) => setLast({ text, check: { ...last?.check, problems } });
  return { check: last?.check, current: last?.text === text, report };
}
