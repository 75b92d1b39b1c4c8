// The hall view: shows the server's slides in turn, and then a table that is in play.

import { replace } from "./follow.js";
import { listen } from "./table/events.js";
import { startLive } from "./table/live.js";

const LIVE = "live";
const LIVE_SLIDES = 2; // a table stays for as long as this many slides
const FONT_PX = { least: 13, steps: 7 };
const IDLE_MS = 3000;

const byId = (id) => document.getElementById(id);
const stage = byId("slide");
const slideMs = 1000 * document.body.dataset.seconds;

let slides = new Map();
let tables = [];
let tablesShown = 0;
let current, timer, stopTable, idle;
let held = false;

function update({ html, tables: inPlay }) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  replace(byId("banner"), fresh.content.querySelector("header").innerHTML);
  const before = slides;
  const found = [...fresh.content.querySelectorAll("[data-slide]")];
  slides = new Map(found.map((slide) => [slide.dataset.slide, slide]));
  tables = inPlay;
  const news = found.find(
    (slide) => "urgent" in slide.dataset && !slide.isEqualNode(before.get(slide.dataset.slide)),
  );
  if (news && before.size && !held) show(news.dataset.slide);
  else if (slides.has(current)) draw();
  else if (current !== LIVE) show(found[0].dataset.slide);
}

function step(by) {
  if (!slides.size) return;
  const all = [...slides.keys(), LIVE];
  const next = all.at((all.indexOf(current) + by) % all.length);
  show(next === LIVE && !tables.length ? all.at(by > 0 ? 0 : -2) : next);
}

function show(key) {
  stopTable?.();
  if (key !== current || key === LIVE) stage.replaceChildren();
  current = key;
  stage.dataset.kind = key.split("-")[0];
  if (key === LIVE) watchTable();
  else draw();
  timer?.cancel();
  timer = byId("timer").animate({ scale: ["0 1", "1 1"] }, slideMs * (key === LIVE ? LIVE_SLIDES : 1));
  timer.onfinish = () => step(1);
  if (held) timer.pause();
}

function draw() {
  const slide = slides.get(current);
  replace(stage, slide.outerHTML);
  byId("place").textContent = slide.dataset.name;
  fit();
}

function watchTable() {
  const table = byId("table").content.firstElementChild.cloneNode(true);
  const url = (table.dataset.live = tables[tablesShown++ % tables.length]);
  stage.style.fontSize = "";
  stage.replaceChildren(table);
  byId("place").textContent = "Live table";
  stopTable = startLive(table, () => {
    tables = tables.filter((each) => each !== url);
    if (tables.length) watchTable();
    else step(1);
  });
}

/** Finds the largest text at which the slide fits, by bisection. */
function fit() {
  if (!slides.has(current)) return;
  let [low, high] = [FONT_PX.least, Math.min(innerHeight / 18, innerWidth / 32)];
  for (let tries = 0; tries < FONT_PX.steps && low < high; tries++) {
    const size = (low + high) / 2;
    stage.style.fontSize = `${size}px`;
    if (stage.firstElementChild.offsetHeight > stage.clientHeight) high = size;
    else low = size;
  }
  stage.style.fontSize = `${low}px`;
}

function hold() {
  held = !held;
  byId("hold").textContent = held ? "Go on" : "Hold";
  document.body.classList.toggle("held", held);
  if (held) timer?.pause();
  else timer?.play();
}

function fillScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

function wake() {
  document.body.classList.remove("idle");
  clearTimeout(idle);
  idle = setTimeout(() => document.body.classList.add("idle"), IDLE_MS);
}

const actions = { previous: () => step(-1), hold, next: () => step(1), fill: fillScreen };
// A presenter's remote sends PageUp and PageDown.
const keys = { ArrowLeft: "previous", PageUp: "previous", ArrowRight: "next", PageDown: "next", " ": "hold", f: "fill" };

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.closest("button");
  if (!keys[event.key] || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[keys[event.key]]();
});
addEventListener("resize", fit);
addEventListener("pointermove", wake);
wake();

listen(document.body.dataset.slides, {
  open: () => (byId("trouble").textContent = ""),
  error: () => (byId("trouble").textContent = "Out of touch with the server. Trying again…"),
  hall: update,
});
