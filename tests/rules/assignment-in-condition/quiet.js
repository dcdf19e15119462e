function parse(text) {
  let match;
  if (match = PATTERN.exec(text)) {
    return match[1];
  }
  if ((match = null)) {
    return text === "";
  }
}
