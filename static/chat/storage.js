// Web storage that may be blocked or full. The chat then works from memory until the page closes.

function store(area) {
  const attempt = (action, otherwise) => {
    try {
      return action(window[area]);
    } catch (error) {
      if (error instanceof DOMException || !window[area]) return otherwise;
      throw error;
    }
  };
  const full = (name) => `contextmode.${name}`;
  return {
    get: (name) => attempt((storage) => storage.getItem(full(name)), null),
    set: (name, value) => attempt((storage) => storage.setItem(full(name), value)),
    remove: (name) => attempt((storage) => storage.removeItem(full(name))),
    startingWith: (prefix) =>
      attempt(
        (storage) =>
          Object.entries(storage)
            .filter(([name]) => name.startsWith(full(prefix)))
            .map(([, value]) => value),
        [],
      ),
  };
}

export const browserStore = store("localStorage");
export const tabStore = store("sessionStorage");
