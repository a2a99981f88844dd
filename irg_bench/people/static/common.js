// Text from the server or a person is only ever set through textContent.
export const $ = (id) => document.getElementById(id);

const TIMEOUT_MS = 20000;

/** The server's answer with its `status`, or only an `error` if anything else answered. */
export async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(path, { ...(body && post), signal: AbortSignal.timeout(TIMEOUT_MS) });
    const answer = await response.json();
    if (answer.irg === true) return { ...answer, status: response.status };
  } catch { /* reported below */ }
  return { error: "The server cannot be reached." };
}

/** Whether all of these <img> elements, given as [element, path], loaded in time. */
export async function load(pictures) {
  const loads = pictures.map(([image, path]) => {
    // The time makes a browser fetch again a picture that failed to load.
    image.src = `${path}?${Date.now()}`;
    return image.decode();
  });
  const late = new Promise((_, fail) => setTimeout(fail, TIMEOUT_MS));
  return Promise.race([Promise.all(loads), late]).then(() => true, () => false);
}

export function trouble(text, retry) {
  $("trouble-text").textContent = text;
  $("trouble").hidden = false;
  $("retry").onclick = () => { $("trouble").hidden = true; retry(); };
  $("retry").focus();
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Shows one of `images` as large as fits, with a button for each, to flip between them. */
export function enlarge(images, chosen) {
  const large = element("img");
  const tabs = images.map((image) => element("button", { onclick: () => show(image) }, image.alt));
  const close = element("button", { className: "primary", onclick: () => dialog.close() }, "Close");
  const dialog = element("dialog", { onclose: () => dialog.remove() }, large, element("nav", {}, "View", ...tabs, close));
  function show(image) {
    Object.assign(large, { src: image.src, alt: image.alt });
    tabs.forEach((tab, number) => tab.setAttribute("aria-pressed", images[number] === image));
  }
  show(chosen);
  document.body.append(dialog);
  dialog.showModal();
  close.focus();
}

// Storage is refused in some private windows. The pages work without it.
export function stored(key) {
  try { return localStorage.getItem(location.pathname + key) ?? ""; } catch { return ""; }
}

export function store(key, text) {
  try { localStorage.setItem(location.pathname + key, text); } catch { /* as above */ }
}
