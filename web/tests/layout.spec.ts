import { defined, grant, namesIn, schema, tagged } from "./support/catalogue";
import { write } from "./support/events";
import { expect, idle, tableRows, test, url } from "./support/fixtures";
import { send } from "./support/server";

test.use({ viewport: { width: 390, height: 780 } });

test("on a phone the header is low, long names keep to their cells, and the matrix keeps its labels", async ({
  page,
  scratch,
}) => {
  const long = (word: string) => `${word}_${"x".repeat(200)}`;
  const named = namesIn(long("namespace"));
  const roles = Array.from({ length: 12 }, (_, n) => grant(`phone_${n}`, { [long("column")]: "visible" }));
  const tags = tagged(...roles, [{ key: long("tag"), value: "true" }]);
  await send(scratch.url, [
    defined(named(long("table")), { ...schema("id", long("column")), ...tags }),
    write({ job: named(long("job")), inputs: [named(long("input"))], outputs: [named(long("table"))] }),
  ]);
  const { namespace } = named("");
  const overflowing = (elements: Element[]) =>
    elements.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.outerHTML.slice(0, 200));
  for (const view of [
    { page: "datasets", namespace },
    { page: "jobs", namespace },
    { page: "runs", q: long("job") },
    { page: "coverage", namespace },
    { page: "roles", role: "phone_0" },
    { page: "dataset", namespace, dataset: long("table") },
  ] as Record<string, string>[]) {
    await page.goto(url(view, scratch.url));
    await expect(page.locator("tbody").first()).toContainText("xxx");
    await idle(page);
    expect(await page.locator("html, main, tbody :is(th, td)").evaluateAll(overflowing), view.page).toEqual([]);
  }
  expect((await page.getByRole("banner").boundingBox())?.height).toBeLessThan(100);

  const id = tableRows(page, "Role matrix", /^id/);
  await id.getByRole("cell").last().scrollIntoViewIfNeeded();
  await expect(id.getByRole("rowheader")).toBeInViewport({ ratio: 0.9 });
});
