import init, { hydrate } from "./yourcall.js";

await init({ module_or_path: new URL("yourcall.wasm", import.meta.url) });
hydrate();
document.documentElement.toggleAttribute("data-apple", /Mac|iPhone|iPad/.test(navigator.userAgent));
document.documentElement.toggleAttribute("data-scripted", true);
