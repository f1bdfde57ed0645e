
const MIDDLE = .179; // the luminance against which black and white have the same contrast
const GROUNDS = { light: 1, dark: .0075 };

// The luminance of these colours, painted one over the other. A canvas turns any notation into numbers.
function luminance(...colors) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  for (const color of colors) {
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
  }
  const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
    .map((each) => (each <= .04045 ? each / 12.92 : ((each + .055) / 1.055) ** 2.4));
  return .2126 * red + .7152 * green + .0722 * blue;
}

// What the host page has around a node: light text means a dark theme. It is plain unless a picture shows through.
function surroundings(node) {
  const styles = [];
  while ((node = node.assignedSlot ?? node.parentElement ?? node.parentNode?.host)) styles.unshift(getComputedStyle(node));
  const isDark = (style) => style && luminance(style.color) > .4;
  const paint = [isDark(styles[0]) ? "#121212" : "white", ...styles.map((style) => style.backgroundColor)];
  const overPicture = paint.slice(styles.findLastIndex((style) => style.backgroundImage !== "none") + 2);
  const isPlain = styles.every((style) => style.backgroundImage === "none") || luminance("white", ...overPicture) === luminance("black", ...overPicture);
  return { theme: isDark(styles.at(-1)) ? "dark" : "light", paint, isPlain };
}

// The background decides whether the colours are a light or a dark scheme, whichever theme they were given for.
function applyLook({ options, profile }, root) {
  const around = surroundings(root.getRootNode().host);
  const theme = [options.theme?.trim().toLowerCase() || profile.theme, around.theme].find((each) => each in GROUNDS);
  const given = (part, dark = theme === "dark") => (dark
    ? [options[`dark${part[0].toUpperCase()}${part.slice(1)}`], profile.dark_colors?.[part]]
    : [options[part], profile.colors?.[part]]).find((color) => CSS.supports("color", color));
  const background = given("background"), behind = luminance(...around.paint);
  const ground = background ? luminance(...around.paint, background) : GROUNDS[theme];
  const scheme = ground < MIDDLE ? "dark" : "light";
  root.dataset.theme = scheme;
  root.style.cssText = "";
  root.style.setProperty("--light-accent", given("accent", false) ?? "");
  for (const [part, value] of Object.entries({ accent: given("accent"), text: given("text"), background, ground })) {
    if (value != null) root.style.setProperty(`--${scheme}-${part}`, value);
  }
  // Results blend in only where the host's background is as good as their own.
  const blends = !background && around.isPlain && Math.abs(Math.log((behind + .05) / (ground + .05))) < Math.log(1.16);
  root.classList.toggle("panel", !blends);
}

// Styles may arrive late, and a host may switch its theme at any time, at once or by a transition.
function watchLook(restyle) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
  window.addEventListener("load", restyle);
  for (const node of [document.documentElement, document.body]) {
    new MutationObserver(restyle).observe(node, { attributes: true });
    node.addEventListener("transitionend", (event) => event.target === node && restyle());
  }
}
