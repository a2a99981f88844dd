// The two dialogs: a frame enlarged beside its reference, and the requests of a turn.
const unframed = JSON.parse($("unframed").textContent);

/** Opens a dialog on one of several items. Its buttons and the arrow keys step through them. */
function browse(dialog, titles, start, render) {
  const menu = dialog.querySelector("select");
  const [back, forth] = dialog.querySelectorAll("[data-step]");
  const body = dialog.querySelector(".body");
  function show(place) {
    if (!(place in titles)) return;
    menu.selectedIndex = place;
    back.ariaDisabled = place === 0;
    forth.ariaDisabled = place === titles.length - 1;
    body.replaceChildren(...render(place));
    body.scrollTop = 0;
  }
  menu.replaceChildren(...titles.map((title) => make("option", {}, title)));
  menu.onchange = () => show(menu.selectedIndex);
  back.onclick = () => show(menu.selectedIndex - 1);
  forth.onclick = () => show(menu.selectedIndex + 1);
  dialog.onkeydown = (event) => {
    const button = { ArrowLeft: back, ArrowRight: forth }[event.key];
    if (button && event.target !== menu && !event.altKey) button.click();
  };
  dialog.showModal();
  show(start);
}

function withOriginal(image, path) {
  if (path) Object.assign(new Image(), { onload: (event) => { image.src = event.target.src; }, src: path });
  return image;
}

function enlarge(figure) {
  const frames = [...figure.closest(".strip").querySelectorAll("figure")];
  const titles = frames.map((frame) => frame.querySelector(".title span").textContent);
  browse($("zoom"), titles, frames.indexOf(figure), (place) =>
    [...new Set([frames[place].parentElement.firstElementChild, frames[place]])].map((source) => {
      const copy = source.cloneNode(true);
      const image = copy.querySelector("img");
      if (image) image.parentElement.replaceWith(withOriginal(image, image.dataset.original));
      copy.querySelector("[data-turn]")?.remove();
      copy.prepend(copy.querySelector(".title"));
      return copy;
    }));
}

function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function showRequests(episode, turn) {
  const { calls, texts, problem } = await unpack(episode.querySelector("script").textContent);
  const turns = [...new Set(calls.map((call) => call.turn))];
  const id = episode.querySelector(".id").textContent;
  if (!calls.length) {
    return browse($("requests"), [id], 0, () => [make("p", {}, problem || "No call has been answered yet.")]);
  }
  const part = (value) => {
    if (typeof value === "number") return make("pre", { dir: "auto" }, texts[value]);
    const framed = document.querySelector(`#episodes [data-key="${value}"]`);
    return withOriginal(make("img", { alt: "Picture", src: framed?.src ?? unframed[value] }), framed?.dataset.original);
  };
  const block = ([heading, parts]) =>
    make("div", { className: heading.startsWith("reply") ? "block reply" : "block" }, make("b", {}, heading), ...parts.map(part));
  const titles = turns.map((number) => `Turn ${number} · ${id}`);
  browse($("requests"), titles, Math.max(turns.indexOf(turn), 0), (place) =>
    calls.filter((call) => call.turn === turns[place]).map(({ role, facts, blocks }) => make("section", {},
      make("h3", {}, `To the ${role}`, make("span", { className: "quiet" }, facts)), ...blocks.map(block))));
}

list.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.turn) showRequests(button.closest("article"), Number(button.dataset.turn));
  else if (button) enlarge(button.closest("figure"));
});
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
}
