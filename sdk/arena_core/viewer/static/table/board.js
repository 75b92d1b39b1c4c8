// Draws one frame: the part that the replay and the live table share.

import { html } from "./dom.js";
import { felt } from "./felt.js";
import { glide } from "./motion.js";
import { showMoves } from "./moves.js";
import { piles, scoreboard } from "./panels.js";
import { place, story } from "./words.js";

/** `stepped` says that the frame on show is the one just before this one. */
export function draw(parts, match, frame, { viewer = null, stepped = false, linkTo } = {}) {
  const drawFelt = () => parts.felt.replaceChildren(...felt(match, frame, viewer));
  if (stepped && frame.play) glide(parts.felt, frame.play, drawFelt);
  else drawFelt();
  parts.score.replaceChildren(...scoreboard(match, frame));
  parts.story.replaceChildren(html("b", {}, place(frame)), " ", story(match, frame));
  parts.piles.replaceChildren(...piles(frame));
  showMoves(parts.moves, frame, viewer, linkTo);
}
