import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "@playwright/test";

/** `$CHROMIUM`, else `chromium` on the PATH, else the one that Playwright installs. */
const chromium =
  process.env.CHROMIUM ??
  process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find((path) => existsSync(path));

export default defineConfig({
  globalSetup: "./support/build.ts",
  outputDir: "test-results",
  snapshotPathTemplate: "screenshots/{arg}{ext}",
  testMatch: "*.spec.ts",
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: {
    timeout: 20_000,
    // Room for another version's antialiasing, and not for a missing word.
    toHaveScreenshot: { threshold: 0.3, maxDiffPixels: 20 },
  },
  use: {
    viewport: { width: 1280, height: 860 },
    locale: "en-US",
    timezoneId: "UTC",
    actionTimeout: 20_000,
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: {
      executablePath: chromium,
      // The language of native controls, such as a date field, comes from the environment.
      env: {
        ...process.env,
        LANGUAGE: "en_US",
        FONTCONFIG_FILE: fileURLToPath(new URL("fonts.conf", import.meta.url)),
      },
      args: [
        "--font-render-hinting=none",
        "--disable-lcd-text",
        // The address bar's popups are pages too, which cost each test half a second of CPU.
        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
      ],
    },
  },
});
