async function save(user) {
  return store(user);
}

function onClick(user) {
  save(user);
  return Promise.all([save(user.friend)]);
}

function send(async) {
  return !async;
}

if (send(true)) done();
