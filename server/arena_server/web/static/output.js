// Keeps a bot's output at the move that the replay shows.

const table = document.querySelector(".ct");
const list = document.querySelector(".bot-output ol");

function follow() {
  const [deal, move] = [Number(table.dataset.deal), Number(table.dataset.move)];
  const items = [...list.children];
  const ahead = ({ dataset }) => dataset.deal - deal || dataset.move - move;
  for (const item of items) item.ariaCurrent = ahead(item) === 0 ? "step" : null;
  const latest = items.findLast((item) => ahead(item) <= 0);
  list.scrollTop = latest?.offsetTop ?? 0;
}

if (list) {
  new MutationObserver(follow).observe(table, { attributeFilter: ["data-deal", "data-move"] });
  follow();
}
