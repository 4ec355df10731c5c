// What has been run, kept in this browser for each user.

import { colour, element } from "./highlight.js";

const MOST_ENTRIES = 100;
const LONGEST_ENTRY = 20_000;

export class History {
  constructor(user, onChoice) {
    this.key = `history:${user}`;
    this.onChoice = onChoice;
    this.list = document.getElementById("past");
    document.getElementById("forget").addEventListener("click", () => this.#keep([]));
    this.list.addEventListener("keydown", (event) => {
      const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
      if (!side) return;
      event.preventDefault();
      event.target[side]?.focus();
    });
  }

  add(sql, hasFailed) {
    if (sql.length > LONGEST_ENTRY) return;
    const others = this.#entries().filter((entry) => entry.sql !== sql);
    this.#keep([{ sql, hasFailed, time: Date.now() }, ...others].slice(0, MOST_ENTRIES));
  }

  open() {
    this.#draw();
    this.list.closest("dialog").showModal();
    this.list.querySelector("button")?.focus();
  }

  #entries() {
    return JSON.parse(localStorage.getItem(this.key) ?? "[]");
  }

  #keep(entries) {
    localStorage.setItem(this.key, JSON.stringify(entries));
    if (this.list.closest("dialog").open) this.#draw();
  }

  #draw() {
    const buttons = this.#entries().map(({ sql, hasFailed, time }) => {
      const [button, code] = [element("button", "", ""), element("code", "", sql.slice(0, 300))];
      const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      colour(code);
      button.append(code, hasFailed ? element("span", "badge red", "failed") : "", element("small", "faint", when));
      button.addEventListener("click", () => {
        this.list.closest("dialog").close();
        this.onChoice(sql);
      });
      return button;
    });
    const nothing = element("p", "waiting", "What you run is listed here. It is kept in this browser only.");
    this.list.replaceChildren(...(buttons.length > 0 ? buttons : [nothing]));
  }
}
