async function isKnown(user) {
  return lookUp(user);
}

async function greet(user) {
  if (isKnown(user)) {
    isKnown(user.friend);
    wave();
  }
}
