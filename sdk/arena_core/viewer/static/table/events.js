// Server-sent events, for the live table and for the site's live pages.

const RETRY_MS = 5000;

/**
 * Gives each event's data to the handler of its name, until "end" or until the function that it
 * returns is called. "open" and "error" tell of the connection, which it keeps up.
 */
export function listen(url, handlers) {
  let source, retry;

  function disconnect() {
    source?.close();
    clearTimeout(retry);
  }

  function connect() {
    disconnect();
    // A browser allows a site six connections, so tabs that nobody sees must hold none.
    if (document.hidden) return;
    source = new EventSource(url);
    for (const [name, handle] of Object.entries(handlers)) {
      source.addEventListener(name, ({ data }) => handle(data && JSON.parse(data)));
    }
    source.addEventListener("end", stop);
    source.addEventListener("error", () => {
      // The browser retries a broken stream by itself, but gives up on a refusal.
      if (source.readyState === EventSource.CLOSED) retry = setTimeout(connect, RETRY_MS);
    });
  }

  function stop() {
    document.removeEventListener("visibilitychange", connect);
    disconnect();
  }

  document.addEventListener("visibilitychange", connect);
  connect();
  return stop;
}
