// The forms work without this. It adds countdowns, dropping a file, and an early check of its size.

import { announce } from "./enhance.js";

function countDown(label) {
  // From the server's figure, since the reader's own clock may be wrong.
  const endsAt = Date.now() + 1000 * label.dataset.leftS;
  const tick = () => {
    const s = Math.round((endsAt - Date.now()) / 1000);
    const parts = [[s / 86400, "d"], [(s / 3600) % 24, "h"], [(s / 60) % 60, "min"], [s % 60, "s"]];
    const shown = parts.slice(parts.findIndex(([amount]) => amount >= 1)).slice(0, 3);
    const left = shown.map(([amount, unit]) => `${Math.floor(amount)} ${unit}`).join(" ");
    label.textContent = s > 0 ? `${left} left` : "Entries have closed";
    if (s > 0) setTimeout(tick, 1000);
  };
  tick();
}

function acceptDrops(form) {
  const zone = form.querySelector(".drop-zone");
  const input = form.elements.file;
  const button = form.querySelector("button");
  const { uploadMb } = form.dataset;

  function check() {
    const tooLarge = input.files[0]?.size > uploadMb * 2 ** 20;
    input.setCustomValidity(tooLarge ? `This file is over ${uploadMb} MB, the limit.` : "");
    return input.reportValidity();
  }

  // Anywhere on the page, or a near miss would have the browser open the file in its place.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dragging");
  });
  addEventListener("dragleave", () => zone.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    const { files, items } = event.dataTransfer;
    if (!files.length) return;
    event.preventDefault();
    zone.classList.remove("dragging");
    if (files.length > 1 || items[0].webkitGetAsEntry()?.isDirectory) {
      input.value = "";
      input.setCustomValidity("Drop one file. For a folder or several files, make a zip first.");
      input.reportValidity();
      return;
    }
    input.files = files;
    if (!check()) return;
    announce(`${files[0].name} is ready to upload.`);
    button.focus();
  });
  input.addEventListener("change", check);
  form.addEventListener("submit", () => (button.textContent = "Uploading…"));
  addEventListener("pageshow", () => (button.textContent = "Upload"));
}

// A double click must not reveal two ties, or start two challenges.
addEventListener("submit", (event) => {
  const button = event.target.querySelector("button");
  if (button.ariaDisabled) event.preventDefault();
  button.ariaDisabled = true;
  setTimeout(() => (button.ariaDisabled = null), 3000);
});

document.querySelectorAll("[data-left-s]").forEach(countDown);
document.querySelectorAll("[data-upload-mb]").forEach(acceptDrops);
