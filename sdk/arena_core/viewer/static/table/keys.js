// The replay's keyboard.

const KEYS = {
  ArrowLeft: "back",
  ArrowRight: "forward",
  "Shift+ArrowLeft": "previous-deal",
  "Shift+ArrowRight": "next-deal",
  Home: "start",
  End: "end",
  " ": "play",
  m: "next-mistake",
  "Shift+M": "previous-mistake",
};
const KEYS_IN_MOVES = { ...KEYS, ArrowUp: "back", ArrowDown: "forward" };

/** Keys work at once on a fresh page, but never take over from a control that uses them. */
export function bindKeys(root, actions) {
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (!root.contains(target) && !target.contains(root)) return;
    if (target.matches("select") || (key === " " && target.matches("button"))) return;
    const keys = target.matches(".ct-move") ? KEYS_IN_MOVES : KEYS;
    const action = keys[event.shiftKey ? `Shift+${key}` : key];
    if (!action) return;
    event.preventDefault();
    actions[action]();
  });
}
