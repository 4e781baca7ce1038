// The server renders all HTML. This keeps it fresh, and makes the page feel part of the Airflow page around it.
"use strict";

// frameElement is null outside a frame, and inside one from another origin.
const host = window.frameElement?.ownerDocument;

function followTheme() {
  const look = host.documentElement.classList.contains("dark") ? "dark" : "light";
  document.documentElement.style.colorScheme = look;
}

if (host) {
  document.documentElement.classList.add("framed");
  followTheme();
  const observer = new MutationObserver(followTheme);
  observer.observe(host.documentElement, { attributeFilter: ["class"] });
  addEventListener("pagehide", () => observer.disconnect());
}

function localiseTimes(root) {
  // The zone chosen in Airflow's menu; without a choice, both use the browser's.
  const timeZone = JSON.parse(localStorage.getItem("timezone")) ?? undefined;
  for (const time of root.querySelectorAll("time")) {
    const date = "clock" in time.dataset ? {} : { dateStyle: "medium" };
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { ...date, timeStyle: "medium", timeZone });
  }
}

async function fetchPart(url, signal) {
  const response = await fetch(url, { signal, headers: { "X-NextStream-Part": "1" } });
  // Anything else, such as a proxy's error or login page, is not ours to show.
  if (!response.headers.has("X-NextStream-Part")) throw new Error(`The server answered ${response.status}.`);
  return response.text();
}

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  localiseTimes(template.content);
  return template.content;
}

// A part of the page that loads its own HTML. That HTML says in data-refresh when to ask again.
class LivePart {
  constructor(element) {
    this.element = element;
    this.url = element.dataset.live;
    element.addEventListener("click", (event) => {
      const link = event.target.closest("a[data-in-place]");
      if (!link) return;
      event.preventDefault();
      this.url = link.href;
      this.load();
    });
    if (element.firstElementChild) this.schedule();
    else this.load();
  }

  schedule(seconds = this.element.querySelector("[data-refresh]")?.dataset.refresh) {
    if (seconds) this.timer = setTimeout(() => this.refresh(), seconds * 1000);
  }

  refresh() {
    const unseen = document.hidden || !this.element.offsetParent;
    const selection = getSelection();
    const beingCopied = !selection.isCollapsed && this.element.contains(selection.anchorNode);
    if (unseen || beingCopied) this.schedule(1);
    else this.load();
  }

  async load() {
    clearTimeout(this.timer);
    this.request?.abort();
    const request = (this.request = new AbortController());
    try {
      const html = await fetchPart(this.url, request.signal);
      if (html !== this.html) this.show(html);
      this.element.classList.remove("offline");
      this.schedule();
    } catch {
      if (request.signal.aborted) return;
      this.element.classList.add("offline");
      this.schedule(5);
    }
  }

  show(html) {
    const scrollers = () => [...this.element.querySelectorAll(".scroll")];
    const positions = scrollers().map((box) => [box.scrollLeft, box.scrollTop]);
    const focused = this.element.contains(document.activeElement) && document.activeElement.getAttribute("href");
    this.html = html;
    this.element.replaceChildren(parse(html));
    scrollers().forEach((box, index) => box.scrollTo(...(positions[index] ?? [0, 0])));
    if (focused) this.element.querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
}

// Each step of a search ends in a link to the next, which is followed at once unless the step filled a page.
function enableLookup(form, results) {
  let request;

  async function step(url, placeholder) {
    request?.abort();
    const { signal } = (request = new AbortController());
    try {
      placeholder.replaceWith(parse(await fetchPart(url, signal)));
    } catch {
      if (!signal.aborted) placeholder.textContent = "The search lost its connection to Airflow. Try again.";
      return;
    }
    const next = results.querySelector("a[data-next-step][data-at-once]");
    if (next) step(next.href, next.parentElement);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const placeholder = Object.assign(document.createElement("p"), { className: "note", textContent: "Searching…" });
    results.replaceChildren(placeholder);
    step(`${form.action}?${new URLSearchParams(new FormData(form))}`, placeholder);
  });
  results.addEventListener("click", (event) => {
    const next = event.target.closest("a[data-next-step]");
    if (!next) return;
    event.preventDefault();
    step(next.href, next.parentElement);
  });
}

// Airflow's frame can show no PDF, open no tab and, before 3.4, save no file. Such links belong to the page around it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-outside]");
  if (!link || !host) return;
  event.preventDefault();
  const twin = host.importNode(link);
  if (event.ctrlKey || event.metaKey) twin.target = "_blank";
  twin.click();
});

document.addEventListener("DOMContentLoaded", () => {
  localiseTimes(document);
  document.querySelectorAll("[data-live]").forEach((element) => new LivePart(element));
  const form = document.getElementById("lookup");
  if (form) enableLookup(form, document.getElementById("matches"));
});
