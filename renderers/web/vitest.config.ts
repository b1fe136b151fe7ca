import { defineConfig, mergeConfig } from "vitest/config";
import vite from "./vite.config.ts";

// The expected values are American, whatever the machine's locale is.
export default mergeConfig(
  vite,
  defineConfig({ test: { env: { LC_ALL: "en_US.UTF-8", TZ: "UTC" } } }),
);
