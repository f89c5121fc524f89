import { card, clickLine, expect, expectAccessible, line, row, saved, test, url } from "./support/fixtures";
import { hour, pipeline, schema } from "./support/pipeline";

const X = schema({ x: "INT" });

test("a blind spot is a gap beside its card, which a guess crosses", async ({ page, scratch }) => {
  const { define, run, send, trace } = pipeline(scratch, "gaps");
  await send(
    define("raw", X),
    run("mid", {}, { reads: ["raw"], facets: X }),
    run("out", { x: "mid.x" }),
    run("export", {}, { reads: ["out"], facets: schema({ other: "INT" }) }),
  );
  await page.goto(trace("mid.x"));
  const [upstream, downstream] = [card(page, "Gap upstream"), card(page, "Gap downstream")];
  await expect(upstream).toContainText("No column lineagefrom raw");
  await expect(downstream).toContainText("to export");
  await expect(line(page, "a gap to mid")).toHaveCount(1);
  await expect(line(page, "out to a gap")).toHaveCount(1);
  await page.getByRole("button", { name: "Incomplete" }).click();
  await expect(page.getByLabel("Trace details")).toContainText("it has 2 blind spots");

  await upstream.getByRole("button", { name: "Cross by guess" }).press("Enter");
  const guess = line(page, "raw.x to mid.x: direct, guessed");
  await expect(guess.locator(".link-line")).toHaveCSS("stroke-dasharray", "0.5px, 5px");
  await expect(upstream).toHaveCount(0);
  await expect(downstream).toContainText("No column to guess");
  await expect(page.getByRole("button", { name: "Incomplete" })).toBeVisible();
  expect((await saved(page, "Save as SVG")).toString()).toContain("Guessed by name");
  await clickLine(page, "guessed");
  await expect(page.getByLabel("Edge details")).toContainText("Guessed from the column's name");
  await expectAccessible(page);

  await page.goto(trace("mid"));
  await expect(page.getByRole("button", { name: "Complete", exact: true })).toBeVisible();
});

test("a possible exposure looks different from a certain one", async ({ page, scratch }) => {
  const { define, run, send } = pipeline(scratch, "doubts");
  const role = (value: string, field?: string) => ({ key: "acl.role.doubter", value, field });
  const granted = (state: string) => ({ ...X, tags: { tags: [role("select"), role(state, "x")] } });
  await send(
    define("secret", granted("masked")),
    ...["copied", "maybe"].map((table) => define(table, granted("visible"))),
    run("copied", { x: "secret.x" }),
    run("maybe", {}, { reads: ["secret"] }),
  );
  for (const [table, words, border] of [
    ["copied", "Certain exposure", "solid"],
    ["maybe", "Possible exposure", "dashed"],
  ] as const) {
    await page.goto(url({ page: "exposures", role: "doubter" }, scratch.url));
    await page.getByRole("row", { name: table }).getByRole("link", { name: "Show the path" }).click();
    await expect(page.locator(".notice", { hasText: words })).toHaveCSS("border-top-style", border);
    await expect(row(page, table, "x").locator(".flag")).toHaveCSS("border-top-style", border);
  }
});

test("cards carry health marks of their time, which lead to the run and the causes", async ({ page, scratch }) => {
  const { run, send, trace } = pipeline(scratch, "health");
  await send(
    run("mid", { x: "in.x" }),
    run("out", { x: "mid.x" }),
    run("mid", { x: "in.x" }, { at: 2, state: "FAIL" }),
  );
  const mark = card(page, "mid").getByRole("img", { name: "Last write failed" });
  await page.goto(trace("out.x", { at: hour(1) }));
  await expect(card(page, "mid")).toBeVisible();
  await expect(page.locator(".trace")).toHaveAttribute("aria-busy", "false");
  await expect(mark).toHaveCount(0);

  await page.goto(trace("out.x", { at: hour(3) }));
  await mark.click();
  const health = page.getByRole("region", { name: "Health" });
  await expect(health.getByRole("link", { name: "What changed upstream?" })).toHaveAttribute(
    "href",
    /page=causes.*dataset=mid.*at=/,
  );
  await health.getByRole("link", { name: "Open the run" }).click();
  await expect(page).toHaveURL(/page=run&/);
});

test("a path is lit as the server traced it, never through a struct to a sibling", async ({ page, scratch }) => {
  const { define, run, send, trace } = pipeline(scratch, "structs");
  await send(
    define("people", schema({ home: ["city", "zip"] })),
    run("people", { "home.city": "cities.x", "home.zip": "zips.x" }, { at: 1 }),
    run("out", { x: ["people.home", "people.home.city"] }, { at: 1, how: "concat" }),
  );
  await page.goto(trace("out.x", { depth: "0" }));
  await row(page, "zips", "x").hover();
  await expect(row(page, "people", "home")).toHaveAttribute("data-highlight", "on");
  await expect(row(page, "people", "home.city")).toHaveAttribute("data-highlight", "dim");
  await expect(line(page, "people.home.city to out.x").locator(".link-edge")).toHaveAttribute("data-highlight", "dim");
});
