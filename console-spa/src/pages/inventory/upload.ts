import { ApiError, changes, type Problem, unreachable } from "~/api/client";

type Summary = { added: number; changed: number; unchanged: number; retired: number; cleared?: number };

/** All that the gateway has said of an import so far. */
export type Report = { format?: string; total?: number; notes?: string[]; done?: number; summary?: Summary };

type Refusal = { code?: string; detail?: string; problems?: Problem[] };
type Options = { account: string; dryRun: boolean; retireMissing?: boolean; signal?: AbortSignal };

const mostMebibytes = 128;

/** Imports a file, whole or not at all. The gateway answers in JSON Lines as it goes. */
export async function upload(
  file: Blob,
  { account, dryRun, retireMissing = false, signal }: Options,
  onProgress?: (report: Report) => void,
) {
  if (file.size > mostMebibytes << 20) throw new ApiError(`The file must be at most ${mostMebibytes} MiB.`);
  const query = new URLSearchParams({ account, dry_run: String(dryRun), retire_missing: String(retireMissing) });
  const response = await fetch(`/api/console/v1/inventory/import?${query}`, { method: "POST", body: file, signal }).catch(() =>
    Promise.reject(unreachable()),
  );
  let report: Report & Refusal & { error?: Refusal } = {};
  try {
    for await (const line of lines(response)) {
      report = { ...report, ...JSON.parse(line) };
      onProgress?.(report);
    }
  } catch {
    // What had arrived says below whether the import ended.
  }
  if (!dryRun) changes.set(changes.get() + 1);
  const { code, detail, problems } = report.error ?? report;
  if (detail) throw new ApiError(detail, code, undefined, problems);
  if (!report.summary)
    throw new ApiError("The answer broke off. The file was imported whole or not at all, and sending it again is safe.");
  return { ...report, summary: report.summary };
}

async function* lines({ body }: Response) {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const parts = (rest + chunk.value).split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
  if (rest) yield rest;
}
