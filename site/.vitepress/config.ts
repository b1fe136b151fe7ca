// The manual as a site: the README is its first page, and docs/ the rest.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type MarkdownRenderer } from "vitepress";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const base = `${process.env.SITE_BASE ?? ""}/`;
const { GITHUB_SERVER_URL, GITHUB_REPOSITORY } = process.env;
const repository = GITHUB_REPOSITORY && `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}`;

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const isPage = (path: string) => /^(docs\/.*|README|CHANGELOG)\.md$/.test(path);

/** The pages in the order of their last mention in the README, which ends with a table of them. */
function sidebar() {
  const readme = existsSync(join(ROOT, "README.md")) ? read("README.md") : "";
  const pages = readdirSync(join(ROOT, "docs"))
    .map((name) => `docs/${name}`)
    .filter(isPage);
  return pages
    .sort((a, b) => readme.lastIndexOf(a) - readme.lastIndexOf(b))
    .map((path) => ({ text: /^# (.+)/m.exec(read(path))?.[1] ?? path, link: `/${path}` }));
}

/** The manual is written to be read in the repository too, and so links to files that are no pages. */
function linkToSources(markdown: MarkdownRenderer) {
  markdown.core.ruler.push("source-links", ({ tokens, env }) => {
    for (const token of tokens.flatMap(({ children }) => children ?? [])) {
      const href = token.type === "link_open" ? token.attrGet("href") : null;
      if (!href || /^(\w+:|#|\/)/.test(href)) continue;
      const [file, fragment = ""] = href.split(/(?=#)/);
      const path = relative(ROOT, resolve(dirname(env.realPath ?? env.path), file));
      if (!existsSync(join(ROOT, path)))
        throw new Error(`${env.relativePath} links to ${href}, which does not exist`);
      if (path === "README.md") token.attrSet("href", `/${fragment}`);
      else if (!isPage(path))
        token.attrSet("href", repository ? `${repository}/blob/HEAD/${path}` : "#");
    }
  });
}

/** Vue would read `{{ }}` in a code span as an expression. */
function keepCodeLiteral({ renderer: { rules }, utils }: MarkdownRenderer) {
  rules.code_inline = (tokens, at) => `<code v-pre>${utils.escapeHtml(tokens[at].content)}</code>`;
}

export default defineConfig({
  title: "tiny-harness",
  description:
    "One binary that turns a model, tools and documents into an agent you can trust with writes",
  base,
  srcDir: ROOT,
  srcExclude: readdirSync(ROOT)
    .filter((name) => name !== "docs" && !isPage(name))
    .flatMap((name) => [name, `${name}/**`]),
  rewrites: { "README.md": "index.md" },
  outDir: "dist",
  head: [["link", { rel: "icon", href: `${base}ui/icon.svg` }]],
  markdown: { config: (markdown) => markdown.use(linkToSources).use(keepCodeLiteral) },
  vite: { publicDir: false },
  themeConfig: {
    logo: "/ui/icon.svg",
    // `target` keeps the site's router from looking for a page of its own there.
    nav: [
      { text: "Demo", link: "/ui/?fixture=controls", target: "_self" },
      { text: "Web UI", link: "/ui/", target: "_self" },
    ],
    sidebar: sidebar(),
    search: { provider: "local" },
    socialLinks: repository ? [{ icon: "github", link: repository }] : [],
  },
});
