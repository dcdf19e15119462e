function load(text) {
  try {
    return JSON.parse(text);
  } catch {}

  try {
    save(text);
  } catch (ignored) {}
}
