// A finished match: stepping, playing, scrubbing, and keeping the address up to date.

import { draw } from "./board.js";
import { partsOf, setText } from "./dom.js";
import { framesOf } from "./frames.js";
import { bindKeys } from "./keys.js";
import { linkOf, readLink } from "./links.js";
import { marksAlong } from "./marks.js";
import { reviewPanel } from "./review.js";
import { place, story } from "./words.js";

const DWELL_MS = { dealt: 1800, play: 1400, scoring: 5000 };
// Browsers refuse a page that rewrites its address many times a second.
const ADDRESS_DELAY_MS = 200;

export function startReplay(root) {
  const parts = partsOf(root);
  const match = JSON.parse(parts.match.textContent);
  const frames = framesOf(match);
  const last = frames.length - 1;
  let { index, viewer } = readLink(location.hash, frames) ?? { index: 0, viewer: null };
  let playing = false;
  let timer;

  function render(stepped) {
    const frame = frames[index];
    const linkTo = (move) => linkOf({ number: frame.number, move }, viewer);
    parts.review?.replaceChildren(...reviewPanel(frame.play, viewer));
    draw(parts, match, frame, { viewer, stepped, linkTo });
    Object.assign(root.dataset, { deal: frame.number, move: frame.move }); // for the page around it
    parts.scrub.value = index;
    parts.scrub.setAttribute("aria-valuetext", place(frame));
    parts.view.value = viewer ?? "";
    parts.link.href = linkOf(frame, viewer);
    parts.link.textContent = "Link to this move";
    parts.play.setAttribute("aria-label", playing ? "Pause" : "Play");
    parts.play.toggleAttribute("data-playing", playing);
    // Not `disabled`, which would drop the focus of whoever is pressing the button.
    for (const name of ["back", "previous-deal"]) parts[name].ariaDisabled = index === 0;
    for (const name of ["forward", "next-deal"]) parts[name].ariaDisabled = index === last;
  }

  function go(wanted, keepPlaying = false) {
    const from = index;
    index = Math.max(0, Math.min(wanted, last));
    playing = keepPlaying && index < last;
    render(index === from + 1);
    const frame = frames[index];
    setText(parts.announcer, `${place(frame)}. ${story(match, frame)}`);
    clearTimeout(timer);
    timer = playing
      ? setTimeout(() => go(index + 1, true), DWELL_MS[frame.kind] / parts.speed.value)
      : setTimeout(() => history.replaceState(null, "", parts.link.href), ADDRESS_DELAY_MS);
  }

  function follow(hash) {
    const link = readLink(hash, frames);
    if (!link) return;
    viewer = link.viewer;
    go(link.index);
  }

  const stops = frames.flatMap(({ kind }, at) => (kind === "play" ? [] : [at]));
  const mistakes = frames.flatMap(({ play }, at) => (play?.review?.mistake ? [at] : []));
  const actions = {
    "previous-mistake": () => go(mistakes.findLast((at) => at < index) ?? index),
    "next-mistake": () => go(mistakes.find((at) => at > index) ?? index),
    back: () => go(index - 1),
    forward: () => go(index + 1),
    "previous-deal": () => go(stops.findLast((at) => at < index) ?? 0),
    "next-deal": () => go(stops.find((at) => at > index) ?? last),
    start: () => go(0),
    end: () => go(last),
    play: () => go(index === last ? 0 : index, !playing),
  };
  for (const [name, action] of Object.entries(actions)) {
    parts[name]?.addEventListener("click", action);
  }
  bindKeys(root, actions);
  parts.scrub.addEventListener("input", () => go(parts.scrub.valueAsNumber));
  parts.view.addEventListener("change", () => {
    viewer = parts.view.value ? Number(parts.view.value) : null;
    go(index, playing);
  });
  root.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Followed here, so that Back leaves the replay instead of retracing every move looked at.
    event.preventDefault();
    follow(link.hash);
    if (link === parts.link) copyLink(parts);
  });
  addEventListener("hashchange", ({ newURL }) => follow(new URL(newURL).hash));

  parts.scrub.max = last;
  parts.marks.replaceChildren(...marksAlong(frames));
  render(false);
}

// A site on plain HTTP has no clipboard, but the address bar holds the same link.
async function copyLink({ link, announcer }) {
  const copied = await navigator.clipboard?.writeText(link.href).then(
    () => true,
    () => false,
  );
  link.textContent = announcer.textContent = copied ? "Link copied" : "Copy the address";
}
