import { execFileSync } from "node:child_process";
import { expect, expectAccessible, idle, row, test } from "./support/fixtures";

test("a new server shows how to send the first event, and asks for a key once it has one", async ({
  page,
  emptyServer,
}) => {
  await page.goto(emptyServer.url);
  const command = await page.getByRole("figure", { name: "first event" }).innerText();
  await expectAccessible(page);
  execFileSync("sh", ["-c", command], { stdio: "pipe" });
  await page.getByRole("combobox").fill("total");
  await page.getByRole("option").click();
  await expect(row(page, "orders", "amount")).toBeVisible();

  const [reader, admin] = ["read", "admin"].map((scope) => emptyServer.run("keys", "create", "--scope", scope));
  const dialog = page.getByRole("dialog", { name: "Enter an API key" });
  async function enter(key = "") {
    await dialog.getByLabel("API key").fill(key);
    await page.keyboard.press("Enter");
  }
  await page.reload();
  await expect(dialog).toContainText("needs an API key");
  await expectAccessible(page);
  await enter("wrong");
  await expect(dialog).toContainText("did not accept");
  await enter(reader);
  await row(page, "revenue", "total").click();

  for (const attempt of ["refused", "taken"]) {
    await page.getByLabel("New tag").fill("checked");
    await page.getByRole("button", { name: "Add tag" }).click();
    if (attempt === "taken") break;
    await expect(dialog).toContainText("not allowed");
    const askedAgain = page.waitForRequest((it) => it.headers().authorization === `Bearer ${admin}`);
    await enter(admin);
    await askedAgain;
    await idle(page);
  }
  await expect(page.getByRole("button", { name: "Remove the tag checked" })).toBeVisible();

  await page.getByRole("button", { name: "Forget the API key" }).click();
  await expect(dialog).toBeVisible();
  await expect(page.locator(".card")).toHaveCount(0);
});
