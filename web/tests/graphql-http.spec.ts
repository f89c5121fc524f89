import { auditServer } from "graphql-http";
import { expect, test } from "./support/fixtures";

test("the reference audit of GraphQL over HTTP passes every MUST and SHOULD", async ({ baseURL }) => {
  const results = await auditServer({ url: `${baseURL}/graphql` });
  const required = results.filter((result) => !result.name.startsWith("MAY"));
  expect(required.length).toBeGreaterThan(30);
  expect(required.filter((result) => result.status !== "ok").map((result) => result.name)).toEqual([]);
});

test("a page of another origin cannot query by GET", async ({ baseURL, request }) => {
  const address = `${baseURL}/graphql?query={__typename}`;
  const foreign: Record<string, string>[] = [
    { Origin: "https://example.com" },
    { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors" },
  ];
  for (const headers of foreign) expect((await request.get(address, { headers })).status()).toBe(403);
  expect((await request.get(address)).status()).toBe(200);
});
