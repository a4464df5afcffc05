// Joins the gateway's schema files into the one file that gql.tada reads.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { buildSchema, printSchema } from "graphql";

const folder = "../graph/schema";
const files = readdirSync(folder).filter((name) => name.endsWith(".graphqls"));
const text = files.map((name) => readFileSync(`${folder}/${name}`, "utf8")).join("\n");
mkdirSync("generated", { recursive: true });
writeFileSync("generated/schema.graphql", printSchema(buildSchema(text)));
