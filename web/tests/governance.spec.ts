import { now, write } from "./support/events";
import { choose, daysAgo, expect, line, row, tableRows, test, url } from "./support/fixtures";
import { send } from "./support/server";
import { CUSTOMERS, EMAIL } from "./support/views";

test("viewing as a role marks every column", async ({ page }) => {
  const mark = (dataset: string, column: string) => row(page, dataset, column).getByRole("img");
  await page.goto(url({ ...EMAIL, depth: "0", indirect: "false" }));
  await choose(page, "Role", "support");
  await expect(mark(CUSTOMERS.dataset, "email")).toHaveAccessibleName("Masked");
  await expect(mark(EMAIL.dataset, "email")).toHaveAccessibleName("Unknown");
  await expect(mark("portal.marketing.newsletter", "recipient")).toHaveAccessibleName("Hidden");
  await expect(page.locator(".row .mark svg")).toHaveCount(await page.locator(".row").count());

  await page.locator(".menu").getByRole("button", { name: "auditor" }).click();
  await expect(mark(CUSTOMERS.dataset, "email")).toHaveAccessibleName("Visible");
});

test("an auditor picks a role and sees what it can read", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("link", { name: "Roles" }).click();
  await page.getByRole("link", { name: "support", exact: true }).click();
  const grants = tableRows(page, "Grants of support", "portal.");
  await expect(grants).toHaveCount(2);
  await expect(grants.filter({ hasText: CUSTOMERS.dataset }).getByRole("cell").nth(3)).toHaveText("email");
});

test("a dataset's role matrix goes back through its history", async ({ page }) => {
  await page.goto(url({ page: "dataset", ...CUSTOMERS }));
  const matrix = page.getByRole("table", { name: "Role matrix" });
  const email = tableRows(page, "Role matrix", /^email/).locator('.badge:not([data-tone="accent"])');
  await expect(matrix.getByRole("columnheader")).toContainText(["analyst", "auditor", "mailer", "support"]);
  await expect(email).toHaveText(["Masked", "Visible", "Visible", "Masked"]);
  await expect(matrix).toContainText("Partly visible");

  await expect(tableRows(page, "Grant history", "Changed")).toContainText("email: visible → masked");
  await tableRows(page, "Grant history", /support\s*Granted/)
    .getByRole("link")
    .click();
  await expect(email).toHaveText(["Masked", "Visible", "Visible", "Visible"]);
});

test("each exposure opens its path in the graph", async ({ page }) => {
  await page.goto(url({ page: "exposures" }));
  await expect(tableRows(page, "Exposures", "No grant")).toHaveCount(2);
  await tableRows(page, "Exposures", "Same origin").getByRole("link", { name: "Show the path" }).click();
  await expect(row(page, CUSTOMERS.dataset, "birth_date")).toContainText("restricted");
  await expect(row(page, "portal.support.callers", "date_of_birth")).toContainText("exposed");
  await expect(line(page, "customers.birth_date to callers.date_of_birth")).toHaveCount(1);

  await page.goBack();
  await choose(page, "Role", "analyst");
  await page.getByRole("link", { name: "Show the path" }).click();
  await expect(line(page, "customers.email to newsletter.recipient")).toHaveCount(1);
  await expect(page.getByLabel("Notices")).toContainText("analyst is kept from customers.email");

  await page.goBack();
  await choose(page, "Time", "7 days ago");
  await expect(page.getByRole("heading", { name: "None found, but the audit is incomplete" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Blind spots" })).toContainText("who reads raw.customers");
  await expect(page.getByRole("region", { name: "Blind spots" })).toContainText("Readers unknown");
});

test("only a complete audit says that there are no exposures, and a trace names its blind spots", async ({
  page,
  emptyServer,
}) => {
  const named = (name: string) => ({ namespace: "db", name });
  const tags = [
    { key: "acl.role.analyst", value: "select" },
    { key: "acl.role.analyst", value: "masked", field: "email" },
  ];
  const facets = { schema: { fields: [{ name: "email" }] }, tags: { tags } };
  await send(emptyServer.url, [{ ...now(), dataset: { ...named("people"), facets } }]);
  await page.goto(url({ page: "exposures" }, emptyServer.url));
  await expect(page.getByRole("heading", { name: "No exposures" })).toBeVisible();
  await expect(page.getByLabel("Completeness")).toHaveText("Complete: no blind spot can hide exposures.");

  await send(emptyServer.url, [write({ job: named("opaque"), inputs: [named("people")], outputs: [named("copy")] })]);
  await page.reload();
  await expect(page.getByRole("heading", { name: "None found, but the audit is incomplete" })).toBeVisible();
  await expect(page.getByLabel("Completeness")).toContainText("Incomplete: 1 blind spot may hide exposures.");
  await page.goto(url({ namespace: "db", dataset: "people", field: "email" }, emptyServer.url));
  await expect(page.getByLabel("Notices")).toContainText("This trace may be incomplete: it has 1 blind spot.");
  await page.getByRole("button", { name: "Show where" }).click();
  await expect(page.locator(".blind-spots").getByRole("link", { name: "opaque" })).toBeVisible();
});

test("sources show what is attached now and what was", async ({ page }) => {
  await page.goto(url({ page: "sources" }));
  await expect(tableRows(page, "Sources", /^crm/)).toContainText("Detached");
  await page.getByRole("button", { name: /^Time:/ }).click();
  await page.getByLabel("As of").fill(daysAgo(25).slice(0, 16));
  await page.getByRole("button", { name: "Set instant" }).click();
  await expect(tableRows(page, "Sources", /^crm/)).toContainText("Attached");
});

test("jobs lead to their runs, and runs can be filtered and paged", async ({ page }) => {
  const runs = page.getByRole("table", { name: "Runs" }).locator("tbody tr");
  await page.goto(url({ page: "jobs" }));
  await tableRows(page, "Jobs", "Failed").getByRole("link", { name: "marts.product_margin", exact: true }).click();
  await expect(runs.first()).toContainText("Failed");
  await expect(runs.first().locator(".error")).not.toBeEmpty();

  await page.getByRole("link", { name: "Runs" }).click();
  await choose(page, "Time", "Last 30 days");
  await expect(runs).toHaveCount(50);
  await page.clock.setFixedTime(Date.now() + 120_000);
  await page.getByRole("button", { name: "Load more" }).click();
  await expect(runs).toHaveCount(100);
  await choose(page, "Role", "mailer");
  await expect(runs).toHaveCount(4);
  await expect(runs.first()).toContainText("svc-mailer");
});
