import { $, ask, element, enlarge, load, store, stored, trouble } from "./common.js";

const RECONNECT_MS = 1000;

let state = { version: -1, name: "", sent: 0 };
// The request on the screen. It can be answered once its pictures have loaded.
let shown = null;
let answerable = false;
let sending = false;
let connected = true;

function refresh() {
  const ready = connected && answerable && state.request?.id === shown?.id;
  const fresh = ready && !shown.messages.some(({ role }) => role === "assistant");
  $("status").textContent =
    state.running === false ? "The run has ended. Its terminal has the result."
    : !connected ? "No connection to the run. Trying again…"
    : !ready ? "Waiting for the game…"
    : fresh ? "Your turn: a new dialogue" : "Your turn";
  $("progress").textContent = `${state.name && `Playing as ${state.name}. `}Messages sent: ${state.sent}`;
  document.body.classList.toggle("waiting", !ready);
  $("send").disabled = !ready || sending || !$("message").value.trim();
}

async function show(request) {
  shown = request;
  answerable = false;
  const images = [];
  const picture = (number) => {
    const image = element("img", { alt: `Picture ${number + 1}` });
    images.push(image);
    return element("button", { onclick: () => enlarge(images, image) }, image.alt);
  };
  const part = (value) => element("p", { dir: "auto" }, typeof value === "string" ? value : picture(value));
  const messages = request.messages.map(({ role, parts }) => element("article", { className: role },
    ...(role === "assistant" ? [reuseButton(parts.join("\n"))] : []), ...parts.map(part)));
  const loaded = await load(images.map((image, number) => [image, `image/${request.id}/${number}`]));
  if (shown !== request) return;
  if (!loaded) return trouble("The pictures did not load.", () => show(request));

  $("trouble").hidden = true;
  $("pictures").replaceChildren(...images.map((image) => element("figure", {},
    element("figcaption", {}, image.alt),
    element("button", { className: "picture", onclick: () => enlarge(images, image) }, image))));
  $("dialogue").replaceChildren(...messages);
  // The start of the newest message, which is the rules when the dialogue is new.
  $("dialogue").scrollTop = messages.at(-1).offsetTop - messages[0].offsetTop;
  answerable = true;
  refresh();
  count();
  // On a phone, the keyboard would cover the new pictures.
  if (matchMedia("(hover: hover)").matches) $("message").focus({ preventScroll: true });
}

// Some roles must write JSON or code, which is easier to edit than to type again.
function reuseButton(text) {
  const onclick = () => { $("message").value += text; $("message").focus(); edited(); };
  return element("button", { className: "reuse", title: "Copy into the box", onclick }, "Reuse");
}

async function count() {
  const text = $("message").value;
  const budget = shown?.budget ?? null;
  const { tokens, cut, error } = await ask("count", { text, budget });
  if (text !== $("message").value) return;
  $("tokens").value = error ? "" : budget ? `${tokens} of ${budget} tokens` : `${tokens} tokens`;
  $("tokens").classList.toggle("over", Boolean(cut));
  $("cut-text").textContent = cut ?? "";
  $("cut").hidden = !cut;
}

function edited() {
  store("draft", $("message").value);
  $("refusal").textContent = "";
  refresh();
  count();
}

async function send() {
  if ($("send").disabled) return;
  const request = shown;
  sending = $("message").readOnly = true;
  refresh();
  const { error } = await ask("reply", { request: request.id, text: $("message").value });
  sending = $("message").readOnly = false;
  if (!error) {
    if (shown === request) answerable = false;
    $("message").value = "";
  }
  edited();
  if (error) $("refusal").textContent = `Not sent. ${error} Your text is still here.`;
}

async function follow() {
  for (;;) {
    const answer = await ask("state", { version: state.version });
    connected = !answer.error;
    if (!connected) {
      refresh();
      await new Promise((done) => setTimeout(done, RECONNECT_MS));
      state = { ...state, version: -1 };
      continue;
    }
    state = answer;
    if (state.request && state.request.id !== shown?.id) show(state.request);
    refresh();
  }
}

$("message").value = stored("draft");
$("message").oninput = edited;
$("message").onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!event.repeat) send();
};
$("compose").onsubmit = (event) => { event.preventDefault(); send(); };
follow();
