// Bundles the console into the folder that Django serves as static files.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(root, "../commander_site/static/console");
const common = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  target: ["chrome123", "firefox125", "safari17.5"],
  logLevel: "warning",
};

/** The licence of every package that ended up in a bundle, since the wheel redistributes them. */
async function collectLicences(inputs) {
  const folders = inputs.map((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const sections = [];
  for (const folder of new Set(folders.filter(Boolean).sort())) {
    const files = await readdir(join(root, folder));
    for (const file of files.filter((name) => /^licen[cs]e/i.test(name))) {
      const text = await readFile(join(root, folder, file), "utf8");
      sections.push(`== ${folder.split("node_modules/").at(-1)} ==\n\n${text}`);
    }
  }
  const symbols = await readFile(join(root, "src/terminal/cli-symbols.LICENSE"), "utf8");
  sections.push(`== CLI Symbols ==\n\n${symbols}`);
  return sections.join("\n\n");
}

await rm(outdir, { recursive: true, force: true });
const bundles = await build({
  ...common,
  entryPoints: {
    main: "src/main.tsx",
    pages: "src/styles/pages.css",
    icon: "src/icon.svg",
    manifest: "src/phone/manifest.webmanifest",
    "icon-192": "src/phone/icon-192.png",
    "icon-512": "src/phone/icon-512.png",
    "icon-maskable": "src/phone/icon-maskable.png",
  },
  format: "esm",
  loader: {
    ".woff2": "file",
    ".woff": "file",
    ".svg": "copy",
    ".png": "copy",
    ".webmanifest": "copy",
  },
  assetNames: "fonts/[name]-[hash]",
});
await build({
  ...common,
  entryPoints: {
    theme: "src/theme/before-paint.ts",
    "api-reference": "src/theme/api-reference.ts",
  },
  format: "iife",
});
const licences = await collectLicences(Object.keys(bundles.metafile.inputs));
await writeFile(join(outdir, "licenses.txt"), licences);
