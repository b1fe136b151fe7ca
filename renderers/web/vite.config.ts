import { fileURLToPath } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  // Relative URLs let one build run under /ui/, behind a proxy's prefix, and on the docs site.
  base: "./",
  plugins: [react(), tailwindcss()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  build: {
    // The Content-Security-Policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The first browsers with light-dark(), which the theme is written in.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // Those browsers all preload modules by themselves.
    modulePreload: { polyfill: false },
    // Two scripts compile side by side. And React makes an Error as it starts, for whose stack an
    // attached debugger parses the whole of the script again.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "react", test: /mount\.tsx$/ }] } },
    },
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
  },
});
