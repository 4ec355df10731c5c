// What every page has: keys, the theme, and parts that load after it. Pages can be read without this.

import { colour, element } from "./highlight.js";

const $ = (selector) => document.querySelector(selector);

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

// The server's answer. A refusal is thrown, in the words of its page.
export async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Is hql serve still running?");
  });
  if (response.ok) return response;
  const page = parse(await response.text());
  throw new Error((page.querySelector(".problem") ?? page.body).textContent);
}

export function problem(error) {
  const box = element("div", "problem", "");
  box.role = "alert";
  box.append(element("strong", "", error.message));
  return box;
}

// A slow part is a link to a page that has it. Each is fetched from there once it is nearly in sight, one at a time.
let loading = Promise.resolve();
const inSight = new IntersectionObserver((entries) => {
  for (const { target: link } of entries.filter((entry) => entry.isIntersecting)) {
    inSight.unobserve(link);
    loading = loading.then(() => load(link));
  }
}, { rootMargin: "600px" });

async function load(link) {
  const part = link.closest("[data-part]");
  part.ariaBusy = "true";
  try {
    const page = parse(await (await ask(link.href)).text());
    part.replaceWith(page.querySelector(`[data-part="${part.dataset.part}"]`));
  } catch (error) {
    part.ariaBusy = null;
    link.parentElement.replaceWith(problem(error));
  }
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.theme);
}

function moveAmongRows(step) {
  const rows = [...document.querySelectorAll("main tbody tr:has(a, button)")];
  const next = rows[rows.findIndex((row) => row.contains(document.activeElement)) + step];
  next?.querySelector("a, button").focus();
}

const KEYS = {
  "/": () => $(".search input")?.select(),
  "?": () => $("#keys")?.showModal(),
  "j": () => moveAmongRows(1),
  "k": () => moveAmongRows(-1),
  "[": () => $("a[rel=prev]")?.click(),
  "]": () => $("a[rel=next]")?.click(),
};

let previousKey;
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select, dialog")) return;
  const link = previousKey === "g" && $(`.top a[data-key="${CSS.escape(event.key)}"]`);
  const action = link ? () => link.click() : KEYS[event.key];
  previousKey = event.key;
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("#theme")) switchTheme();
  // The backdrop counts as the dialog itself.
  if (target instanceof HTMLDialogElement) target.close();
});

document.querySelectorAll(".hiveql").forEach(colour);
document.querySelectorAll(".waiting a").forEach((link) => inSight.observe(link));
