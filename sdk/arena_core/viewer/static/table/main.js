import { startLive } from "./live.js";
import { startReplay } from "./replay.js";

document.querySelectorAll(".ct[data-replay]").forEach(startReplay);
document.querySelectorAll(".ct[data-live]").forEach((root) => startLive(root));
