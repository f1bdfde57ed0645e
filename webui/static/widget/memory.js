
// What an inline widget showed when the visitor left this page, for when they come back. The host's address and history
// are left alone, and results are never stored: the visitor may have signed out since.
function createMemory(script) {
  const key = () => `siteseek ${[...document.scripts].filter((each) => each.src === script.src).indexOf(script)} ${location.href}`;

  // Storage throws where it is full or forbidden.
  function stored(use) {
    try {
      return use(sessionStorage);
    } catch {
      return null;
    }
  }

  const keep = (state) => stored((storage) => (state ? storage.setItem(key(), JSON.stringify(state)) : storage.removeItem(key())));
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") keep(null);
  return { keep, recall: () => stored((storage) => JSON.parse(storage.getItem(key()))) };
}
