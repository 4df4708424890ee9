import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import which from "which";

import { test } from "./workbench";

const JOBS = readFileSync(require.resolve("../../samples/jobs.lore"), "utf8");
const ERRANDS = readFileSync(require.resolve("../../samples/errands.lore"), "utf8");
const SERVICE = readFileSync(require.resolve("../../samples/service.lore"), "utf8");

test("a formula follows the traces, and can be accepted", async ({ vscode }) => {
  await vscode.open("jobs.lore", JOBS);
  const learn = vscode.line("learn");
  await expect(learn).toContainText("F done ✓ smallest");
  await expect(vscode.status).toContainText("up to date");

  await test.step("half-typed text keeps the answer, marked stale", async () => {
    await vscode.typeAbove("learn", "- ");
    await expect(learn).toContainText("F done ⟳ stale");
    await expect(vscode.lens("Accept as spec (stale)")).toBeVisible();
  });

  await test.step("a counterexample changes it", async () => {
    // In one edit, since lenses lag behind hints and could still offer an answer from halfway.
    await vscode.page.keyboard.insertText("{done} {}");
    await expect(learn).toContainText(/(F\sG|G\sF)\sdone\s+✓\ssmallest/);
  });

  await test.step("the lens accepts it", async () => {
    await vscode.lens("Accept as spec").click();
    await expect(vscode.line("spec")).toContainText(/(F\sG|G\sF)\sdone\s*✓\s2\sof\s2\spass/);
  });

  await test.step("the panel draws its automaton and a timeline", async () => {
    await vscode.moveTo("learn");
    await vscode.run("Tracelore: Open Side Panel");
    await expect(vscode.panel.getByRole("img", { name: /automaton/ })).toBeVisible();
    await expect(vscode.panel.getByRole("img", { name: /naïve 🚀/ })).toBeVisible();
  });
});

test("a question is asked, and one click answers it", async ({ vscode }) => {
  await vscode.open("jobs.lore", JOBS);
  await expect(vscode.line("learn")).toContainText("F done ✓ smallest");
  await vscode.run("Tracelore: Ask Me a Question");
  await expect(vscode.line("?")).toContainText(/accepted|rejected/);

  const wasAccepted = (await vscode.line("?").innerText()).includes("accepted");
  await vscode.lens(wasAccepted ? "Label - (bad)" : "Label + (good)").click();
  await expect(vscode.line("?")).toHaveCount(0);
  await expect(vscode.line("learn")).toContainText(/^learn(?!\s*⇒\sF\sdone\s+✓).*✓\ssmallest/);

  await vscode.line("learn").getByText("done").dblclick();
  await expect(vscode.line("spec")).toContainText("✓");
});

test("a task shows its method in full, and a plan its tree", async ({ vscode }) => {
  await vscode.open("errands.lore", ERRANDS);
  await expect(vscode.insets).toContainText(/method\sfetch.*subtasks\slift\(.*drop\(/s);
  // VS Code would cut this hint short by default.
  await expect(vscode.line("lift")).toContainText(/requires\sat\(.*effects\s.*!at\(.*\)/);

  await vscode.lens("Accept 1 method").click();
  await expect(vscode.line("subtasks lift")).toBeVisible();
  await expect(vscode.insets).toHaveCount(0);

  await vscode.moveTo("plan monday");
  await vscode.run("Tracelore: Open Side Panel");
  await expect(vscode.panel.getByRole("img")).toContainText(/fetch\(book, shop\).*lift.*drop/s);
});

test("a name stays text in the panel", async ({ vscode }) => {
  const name = "<button>go</button>";
  await vscode.open("names.lore", `spec F "${name}"\n+ other\n`);
  await expect(vscode.line("spec")).toContainText("✗");
  await vscode.run("Tracelore: Open Side Panel");
  await expect(vscode.panel.getByRole("img", { name: /automaton/ })).toContainText(name);
  await expect(vscode.panel.locator("button")).toHaveCount(0);
});

test("a missing server is explained, and can be located", async ({ vscode }) => {
  await vscode.open("jobs.lore", JOBS, { "tracelore.path": "~/no/such/tracelore" });
  await expect(vscode.status).toContainText("stopped");
  await expect(vscode.page.locator(".notification-toast")).toContainText("names no program");

  await vscode.page.getByRole("button", { name: "Locate It" }).click();
  const dialog = vscode.page.locator(".quick-input-widget");
  await expect(dialog).toContainText("jobs.lore");
  await dialog.locator(".quick-input-box input").fill(which.sync("tracelore"));
  await expect(dialog).not.toContainText("jobs.lore");
  await dialog.getByRole("button", { name: "OK" }).click();
  await expect(vscode.line("learn")).toContainText("F done ✓ smallest");
});

test("times and keys are checked, explained and mined", async ({ vscode }) => {
  await vscode.open("service.lore", SERVICE);
  await expect(vscode.line("spec prompt")).toContainText("✗ 2 of 3 slices pass");
  await expect(vscode.insets).toContainText(/For\seach\sid.*spec\s.*per=id/s);
  await vscode.line("spec paid").getByText("O", { exact: true }).hover();
  await expect(vscode.page.locator(".monaco-hover:visible")).toContainText("Once:");
});

test("a name in quotes is completed once, and a slip is mended", async ({ vscode }) => {
  const { keyboard } = vscode.page;
  const suggestions = vscode.page.locator(".suggest-widget.visible");
  await vscode.open("ward.lore", '+ "ER Triage" "IV Liquid"\nlern\n');
  await vscode.typeAbove("lern", "");
  // A window's first list is slow to load, and VS Code drops one that typing has overtaken.
  await keyboard.press("Control+Space");
  await expect(suggestions).toContainText("classify");
  await keyboard.press("Escape");
  for (const [typed, offered] of [['spec G("ER Tri', "ER Triage"], [' -> F "IV', "IV Liquid"]]) {
    await keyboard.type(typed!, { delay: 150 });
    await expect(suggestions.locator(".focused")).toContainText(offered!);
    await expect(suggestions.locator(".monaco-list-row")).toHaveCount(1);
    await keyboard.press("Tab");
  }
  await expect(vscode.line("spec")).toContainText('spec G("ER Triage" -> F "IV Liquid")');

  await vscode.moveTo("lern");
  await keyboard.press("Control+.");
  const fixes = vscode.page.locator(".action-widget").first();
  await expect(fixes).toContainText('Change "lern" to "learn"');
  await keyboard.press("Enter");
  await expect(vscode.line("learn")).toBeVisible();
});

test("a far question is revealed, and closing without saving is quiet", async ({ vscode }) => {
  const text = `learn\n- {}\n${"+ {} done\n".repeat(200)}`;
  await vscode.open("long.lore", text, { "files.autoSave": "off" });
  await vscode.lens("Accept as spec").dblclick();
  await expect(vscode.lens("✓ Accepted as spec")).toBeVisible();
  await expect(vscode.line("spec")).toHaveCount(1);
  await vscode.lens("Ask me").click();
  await expect(vscode.line("?")).toBeInViewport();

  await vscode.run("View: Close Editor");
  await vscode.page.getByRole("button", { name: "Don't Save" }).click();
  await vscode.page.locator(".explorer-item", { hasText: "long.lore" }).click();
  await expect(vscode.status).toContainText("up to date");
  await expect(vscode.page.locator(".notification-toast")).toHaveCount(0);
});
