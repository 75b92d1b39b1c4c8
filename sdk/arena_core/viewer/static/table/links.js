// Addresses within a replay: #deal=2&move=17, #deal=2&move=score or #end, and then &seat=1.

export function linkOf({ kind, number, move }, viewer) {
  const step = kind === "scoring" ? "score" : move;
  const at = kind === "end" ? "end" : `deal=${number}&move=${step}`;
  return `#${at}${viewer === null ? "" : `&seat=${viewer}`}`;
}

/** The index of the frame and the view that `hash` names, or null if it names no frame. */
export function readLink(hash, frames) {
  const fields = new URLSearchParams(hash.slice(1));
  const wanted = fields.has("end")
    ? "#end"
    : `#deal=${fields.get("deal")}&move=${fields.get("move") ?? 0}`;
  const index = frames.findIndex((frame) => linkOf(frame, null) === wanted);
  const viewer = /^[0-3]$/.test(fields.get("seat")) ? Number(fields.get("seat")) : null;
  return index < 0 ? null : { index, viewer };
}
