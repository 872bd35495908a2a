// The four main operations, with generated types. Run `make typescript-client`, then `npm start` here.

import { readFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { components, paths } from "../../clients/booksum.js";

const client = createClient<paths>({ baseUrl: process.argv[2] ?? "http://localhost:8000" });

function answer<T>({ data, error }: { data?: T; error?: components["schemas"]["Problem"] }): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

const odds = [2.6, "7/5", 4.3];
const implied = answer(await client.POST("/implied", { body: { odds, method: "power" } }));
console.log(`k = ${implied.parameter?.value.toFixed(5)}`);

const shin = answer(await client.POST("/shin", { body: { odds } }));
console.log(`z = ${shin.z.toFixed(5)}`);

const race = answer(
  await client.POST("/ordering", { body: { odds, model: { name: "stern" }, pools: ["exacta"] } }),
);
console.log(`likeliest exacta: ${race.pools[0].runners[0].join("-")}`);

const lines = readFileSync("../season.csv", "utf8").trim().split("\n").slice(1);
const rows = lines.map((line) => line.split(","));
const body = { odds: rows.map((row) => row.slice(6)), results: rows.map((row) => "HDA".indexOf(row[5])) };
for (const report of answer(await client.POST("/calibrate", { body })).reports) {
  console.log(report.verdict.summary);
}
