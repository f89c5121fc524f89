/** `npm run screenshots` saves every view in both themes, and on a phone, under `screenshots/`. */

import { writeFile } from "node:fs/promises";
import { idle, saved, test, url } from "./support/fixtures";
import { EMAIL, REVENUE, TOUR } from "./support/views";

for (const [name, address, step] of TOUR) {
  test(name, async ({ page }) => {
    await page.goto(address);
    await idle(page);
    await step?.(page);
    await page.mouse.move(0, 0);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await idle(page);
      await page.screenshot({ path: `screenshots/${name}-${colorScheme}.png`, animations: "disabled" });
    }
    await page.setViewportSize({ width: 390, height: 780 });
    await page.screenshot({ path: `screenshots/${name}-phone.png`, animations: "disabled" });
  });
}

test("exported", async ({ page }) => {
  await page.goto(url({ ...EMAIL, depth: "4", role: "analyst" }));
  await writeFile("screenshots/exported.png", await saved(page, "Save as PNG"));
});

test("the picture of the README", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 600 });
  const email = { namespace: REVENUE.namespace, dataset: "dwh.staging.customers", field: "email" };
  await page.goto(url({ ...email, direction: "downstream", depth: "0", indirect: "false", role: "analyst" }));
  await idle(page);
  await page.screenshot({ path: "../docs/images/explorer.png", animations: "disabled" });
});
