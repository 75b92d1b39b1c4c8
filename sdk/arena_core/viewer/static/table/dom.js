// Children are nodes or strings, and a string is always text: nothing here parses markup.

export function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Text for screen readers only. */
export function unseen(text) {
  return html("span", { class: "ct-unseen" }, text);
}

/** The elements that the template marks with `data-part`, by that name. */
export function partsOf(root) {
  const parts = [...root.querySelectorAll("[data-part]")];
  return Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
}

/** Leaves equal text alone, which a live region would otherwise read out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(isGiven));
  return element;
}

function isGiven(value) {
  return value !== undefined && value !== null && value !== false;
}
