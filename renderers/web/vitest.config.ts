import { defineConfig, mergeConfig } from "vitest/config";
import vite from "./vite.config.ts";

const test = {
  // The expected values are American, whatever the machine's locale is.
  env: { LC_ALL: "en_US.UTF-8", TZ: "UTC" },
  // Loading the libraries takes longer than the tests, which share no state.
  isolate: false,
};

export default mergeConfig(vite, defineConfig({ test }));
