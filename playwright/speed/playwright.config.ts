import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig({
  ...tests,
  globalSetup: "../support/build.ts",
  outputDir: "../test-results",
  testMatch: "probe.ts",
  workers: 1,
  reporter: "./reporter.ts",
  use: { ...tests.use, contextOptions: {} },
});
