// Cards glide from where they were to where they are.

const GLIDE = { duration: 260, easing: "cubic-bezier(0.2, 0.7, 0.3, 1)" };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** Runs `redraw`, which shows `play` being made on the felt. */
export function glide(felt, play, redraw) {
  if (stillness.matches) return redraw();
  const hand = felt.querySelector(`[data-seat="${play.seat}"] .ct-fan`)?.getBoundingClientRect();
  const before = new Map(placesOn(felt).map(([card, box]) => [card.dataset.card, box]));
  redraw();
  for (const [card, to] of placesOn(felt)) {
    const name = card.dataset.card;
    // A card from a hidden hand had no place of its own.
    const from = before.get(name) ?? (name === play.card && hand);
    if (!from) continue;
    const x = from.left + from.width / 2 - (to.left + to.width / 2);
    const y = from.top + from.height / 2 - (to.top + to.height / 2);
    if (x || y) card.animate({ translate: [`${x}px ${y}px`, "0 0"] }, GLIDE);
  }
}

function placesOn(felt) {
  const cards = [...felt.querySelectorAll("[data-card]")];
  return cards.map((card) => [card, card.getBoundingClientRect()]);
}
