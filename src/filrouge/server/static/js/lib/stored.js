// What the browser keeps. Where storage is blocked or full, it lasts until the page is closed.

function storedIn(area) {
  const fallback = new Map();
  return {
    get(name) {
      try {
        return fallback.get(name) ?? JSON.parse(window[area].getItem(`filrouge.${name}`));
      } catch {
        return null;
      }
    },
    set(name, value) {
      fallback.delete(name);
      try {
        if (value === null) window[area].removeItem(`filrouge.${name}`);
        else window[area].setItem(`filrouge.${name}`, JSON.stringify(value));
      } catch {
        fallback.set(name, value);
      }
    },
    clear() {
      fallback.clear();
      try {
        const ours = Object.keys(window[area]).filter((name) => name.startsWith("filrouge."));
        for (const name of ours) window[area].removeItem(name);
      } catch {
        // Nothing was stored.
      }
    },
  };
}

export const inBrowser = storedIn("localStorage");
export const inTab = storedIn("sessionStorage");
